#include <algorithm>
#include <cstdlib>

#include "linux/proc_files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using aesbench::linux::Driver;
  const std::string text(reinterpret_cast<const char*>(data), size);
  const std::vector<Driver> drivers = aesbench::linux::parse_drivers(text);
  if (!std::ranges::is_sorted(drivers, std::greater(), &Driver::priority)) std::abort();
  for (const auto& [number, line] : aesbench::linux::parse_interrupts(text)) {
    if (text.find(line.owner) == std::string::npos) std::abort();
  }
  return 0;
}
