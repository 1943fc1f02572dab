#include "aesbench/new_file.hpp"
#include "api/text.hpp"
#include "cli/commands.hpp"
#include "system/files.hpp"

namespace aesbench {

int dump_command(const Backends& backends, const DumpOptions& options) {
  const auto format =
      static_cast<DumpFormat>(find_name("format", options.format, {"text", "binary"}));
  const auto direction =
      static_cast<Direction>(find_name("direction", options.direction, {"encrypt", "decrypt"}));
  const Target target = find_target(backends, options.backend, options.settings);
  const std::string code =
      target.backend->dump(target.request(parse_cipher(options.cipher), direction), format);
  if (options.output != "-") {
    NewFile file(options.output);
    file.write(code);
    file.commit();
  } else if (format == DumpFormat::binary && stdout_is_terminal()) {
    throw InputError("binary code would garble the terminal; redirect it, or add --output FILE");
  } else {
    print(code);
  }
  return status_ok;
}

}  // namespace aesbench
