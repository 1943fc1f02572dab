#pragma once

#include "workload/workload.hpp"

namespace aesbench {

// A capture, a disk trace or a list of lengths, which may be compressed with gzip. Throws
// InputError.
Workload read_workload_file(const std::string& path, const HowToRead& reading);

}  // namespace aesbench
