#include <cstdlib>

#include "aesbench/error.hpp"
#include "workload/length_list.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t bytes) {
  using namespace aesbench;
  try {
    const Mix lines = parse_length_lines({reinterpret_cast<const char*>(data), bytes}, "list");
    if (lines.empty()) std::abort();
    for (const MixPart& line : lines) {
      if (line.bytes == 0 || line.weight == 0) std::abort();
    }
  } catch (const InputError&) {
  }
  return 0;
}
