#pragma once

#include "workload/workload.hpp"

namespace aesbench {

// A capture or a list of lengths, which may be compressed with gzip. Throws InputError.
Workload read_workload_file(const std::string& path, std::uint64_t mtu);

}  // namespace aesbench
