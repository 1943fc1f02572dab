// The file that BACKEND.program names.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <string>

#include "common/user_files.hpp"

namespace aesbench::common {

template <typename Program>
struct UserProgram {
  std::shared_ptr<const Program> program;  // null if there is none
  std::string digest_pair;                 // for Device::versions

  // Throws InputError.
  static UserProgram read(const char* backend, const Settings& settings, std::size_t max_bytes,
                          Program (*parse)(std::string_view)) {
    const std::string& path = settings.text("program");
    try {
      const std::string contents = read_program_file(path, max_bytes);
      return {std::make_shared<const Program>(parse(contents)),
              "program_sha256=" + sha256_in_hex(contents)};
    } catch (const InputError& error) {
      throw InputError(fmt::format("cannot use {}.program '{}': {}", backend, path, error.what()));
    }
  }

  // Says that the backend takes programs. With one, it has only the modes of their calling
  // convention, and nothing is known of its timing.
  BackendInfo added_to(BackendInfo info) const {
    info.users_code = {.settings = {"program"}, .kernel = "program", .is_program = true};
    if (!program) return info;
    for (Kernel& kernel : info.kernels) {
      std::erase_if(kernel.modes, [](Mode mode) { return !Cipher{mode}.streams(); });
      kernel.constant_time = false;
    }
    return info;
  }
};

}  // namespace aesbench::common
