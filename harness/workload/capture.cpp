#include "workload/capture.hpp"

#include <fmt/format.h>

#include "aesbench/error.hpp"
#include "workload/capture/traffic.hpp"

namespace aesbench {

Workload read_capture(InputFile& file, const HowToRead& reading) {
  try {
    Traffic traffic(reading);
    const VisitFrame add = [&](const Frame& frame) { traffic.add(frame); };
    Ending ending = Ending::whole;
    try {
      ending = file.head() == pcapng_mark ? read_pcapng(file.stream(), add) : read_pcap(file, add);
    } catch (const InputError&) {
      file.ended_early();  // throws if damage to the compressed data is the true cause
      throw;
    }
    return traffic.finish(file.ended_early() ? Ending::cut_short : ending);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use the capture '{}': {}", file.name(), error.what()));
  }
}

}  // namespace aesbench
