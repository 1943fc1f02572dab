#include <algorithm>
#include <cstdlib>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t bytes) {
  using namespace aesbench;
  std::vector<std::uint64_t> sizes;
  try {
    sizes = parse_size_range({reinterpret_cast<const char*>(data), bytes});
  } catch (const InputError&) {
    return 0;
  }
  const bool rising =
      std::adjacent_find(sizes.begin(), sizes.end(), std::greater_equal()) == sizes.end();
  if (!rising || sizes[0] == 0 || parse_size(format_size(sizes.back())) != sizes.back())
    std::abort();
  return 0;
}
