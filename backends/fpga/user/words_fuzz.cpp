#include <cstdint>
#include <cstdlib>

#include "aesbench/error.hpp"
#include "fpga/user/words.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const std::string_view word : aesbench::fpga::verilog_words(text)) {
    if (word.empty()) std::abort();
  }
  try {
    aesbench::fpga::list_words(text);
  } catch (const aesbench::InputError&) {
    return 0;
  }
  return 0;
}
