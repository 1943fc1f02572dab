// Stands in for pcap.cpp in a build without libpcap.
#include "aesbench/error.hpp"
#include "workload/capture.hpp"
#include "workload/capture/frame.hpp"

namespace aesbench {

std::string why_no_captures() {
#ifdef AESBENCH_STATIC
  return "save as pcapng, since a static program has no libpcap";
#else
  return "install libpcap-dev and build again, or save as pcapng";
#endif
}

Ending read_pcap(InputFile& file, const VisitFrame&) {
  throw Unavailable("'" + file.name() + "' is in the pcap format, which this build cannot read; " +
                    why_no_captures());
}

}  // namespace aesbench
