// Stands in for capture.cpp in a build without libpcap.
#include "aesbench/error.hpp"
#include "workload/capture.hpp"

namespace aesbench {

std::string why_no_captures() { return "install libpcap-dev and build again"; }

Workload read_capture(InputFile& file) {
  throw Unavailable("'" + file.name() + "' is a capture, which this build cannot read; " +
                    why_no_captures());
}

}  // namespace aesbench
