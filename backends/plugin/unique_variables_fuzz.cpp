#include <cstdint>
#include <cstdlib>

#include "common/loaded_library.hpp"
#include "plugin/unique_variables.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string file(reinterpret_cast<const char*>(data), size);
  for (const std::string& name : aesbench::plugin::unique_variables(file)) {
    if (file.find(name) == std::string::npos) std::abort();
  }
  try {
    aesbench::common::check_library_image(file);
  } catch (const aesbench::InputError&) {
    return 0;
  }
  return 0;
}
