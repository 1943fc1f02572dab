#include "configuration.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

#include "api/sizes.hpp"

namespace aesbench::provider {

Configuration::Configuration(Options options) {
  const auto override_by = [](const char* variable, std::string& option) {
    const char* value = secure_getenv(variable);
    if (value != nullptr && *value != '\0') option = value;
  };
  override_by("AESBENCH_BACKEND", options.backend);
  override_by("AESBENCH_MIN_BYTES", options.min_bytes);
  override_by("AESBENCH_SETTINGS", options.settings);
  device = find_target(
      backends, options.backend,
      options.settings.empty() ? std::vector<std::string>() : std::vector{options.settings});
  cpu = find_target(backends, "openssl");
  try {
    min_bytes = parse_size(options.min_bytes);
  } catch (const InputError& error) {
    throw InputError(std::string("min_bytes: ") + error.what());
  }
}

void Configuration::announce_openssl(Cipher cipher, std::string_view reason) const {
  const std::lock_guard lock(mutex_);
  const std::string line = fmt::format("aesbench: OpenSSL's own code does {} here, since {}\n",
                                       to_string(cipher), reason);
  if (announced_.insert(line).second) std::fputs(line.c_str(), stderr);
}

bool Configuration::offers(Cipher cipher) const {
  // A backend that was left out has no kernel, and says so when it is used.
  if (device.backend->info().kernels.empty()) return true;
  const Kernel& kernel = device.kernel_info();
  return kernel.supports(cipher, Direction::encrypt) || kernel.supports(cipher, Direction::decrypt);
}

}  // namespace aesbench::provider
