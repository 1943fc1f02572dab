// The input is read as a pcapng file, and also as one frame whose first bytes pick its link type.
#include <cstdlib>
#include <memory>
#include <vector>

#include "aesbench/error.hpp"
#include "workload/capture/traffic.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t bytes) {
  using namespace aesbench;
  if (bytes < 4) return 0;
  Traffic traffic({.wants_flows = true, .wants_times = true});
  // A copy has no bytes after it, so the sanitizer sees a read past the frame's end.
  const VisitFrame add = [&](Frame frame) {
    const std::vector<std::uint8_t> copy(frame.captured.begin(), frame.captured.end());
    frame.captured = copy;
    traffic.add(frame);
  };
  try {
    add({data[0] + 256U * (data[1] & 1), {data + 4, bytes - 4}, 256U * data[2] + data[3], 0});
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(
        fmemopen(const_cast<std::uint8_t*>(data), bytes, "r"), std::fclose);
    const Workload workload = traffic.finish(read_pcapng(stream.get(), add));
    if (workload.lengths.longest() > 2 << 20) std::abort();
    if (workload.flows.size() != workload.lengths.count()) std::abort();
  } catch (const InputError&) {
  }
  return 0;
}
