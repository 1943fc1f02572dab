#include <algorithm>
#include <cstdlib>

#include "aesbench/error.hpp"
#include "api/rates.hpp"
#include "api/sizes.hpp"

namespace {

void try_as_rates(std::string_view text) {
  try {
    for (const aesbench::Rate rate : aesbench::parse_rate_range(text)) {
      if (!(rate.per_second >= 1 && rate.per_second <= 1e15)) std::abort();
    }
  } catch (const aesbench::InputError&) {
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t bytes) {
  using namespace aesbench;
  try_as_rates({reinterpret_cast<const char*>(data), bytes});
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
