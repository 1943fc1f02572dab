#include <cstdint>
#include <cstdlib>

#include "plugin/unique_variables.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string file(reinterpret_cast<const char*>(data), size);
  for (const std::string& name : aesbench::plugin::unique_variables(file)) {
    if (file.find(name) == std::string::npos) std::abort();
  }
  return 0;
}
