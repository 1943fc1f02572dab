#include <cstdlib>

#include "aesbench/error.hpp"
#include "workload/disk_trace.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t bytes) {
  using namespace aesbench;
  const std::string_view text(reinterpret_cast<const char*>(data), bytes);
  if (!is_disk_trace(text)) return 0;
  try {
    const Workload trace = parse_disk_trace(text, "trace", {.wants_times = true});
    if (!trace.is_disk_trace()) std::abort();
    for (const std::uint32_t sectors : trace.requests) {
      if (sectors == 0 || sectors > max_messages) std::abort();
    }
    for (const float gap : trace.recorded_gaps) {
      if (!(gap >= 0)) std::abort();
    }
  } catch (const InputError&) {
  }
  return 0;
}
