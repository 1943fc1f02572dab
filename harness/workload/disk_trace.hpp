// A disk's requests, from fio's iolog or from the text that blkparse prints.
#pragma once

#include <string>
#include <string_view>

#include "workload/workload.hpp"

namespace aesbench {

// Whether one of its first lines is an iolog's heading, or an event of blkparse.
bool is_disk_trace(std::string_view text);

// Each read and each write is one request. Throws InputError with `name`, the line and the cause.
Workload parse_disk_trace(std::string_view text, const std::string& name, const HowToRead& reading);

}  // namespace aesbench
