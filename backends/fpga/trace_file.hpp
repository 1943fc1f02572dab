// The file behind fpga.trace. Both functions throw InputError with the cause.
#pragma once

#include <string>
#include <string_view>

namespace aesbench::fpga {

void check_trace_file(const std::string& path);

// A failure leaves the earlier file alone.
void replace_trace_file(const std::string& path, std::string_view text);

}  // namespace aesbench::fpga
