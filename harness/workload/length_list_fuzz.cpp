#include <cstdlib>

#include "aesbench/error.hpp"
#include "workload/length_list.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t bytes) {
  using namespace aesbench;
  try {
    const Mix lines = parse_length_list({reinterpret_cast<const char*>(data), bytes}, "list").lines;
    if (lines.empty()) std::abort();
    for (const MixPart& line : lines) {
      if (line.bytes == 0 || line.weight == 0) std::abort();
    }
    std::uint64_t scaled = 0;
    for (const MixPart& part : scaled_to_at_most(lines, 1000)) scaled += part.weight;
    if (scaled == 0 || scaled > 1000) std::abort();
  } catch (const InputError&) {
  }
  return 0;
}
