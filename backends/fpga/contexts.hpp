// The host's drivers: one for rtl/aes_stream.sv and one for rtl/aes_lite.sv.
#pragma once

#include "aesbench/backend.hpp"
#include "fpga/platform.hpp"
#include "fpga/rtl.hpp"

namespace aesbench::fpga {

// `unrolled` only sets the budget for simulation.
std::unique_ptr<Context> make_stream_context(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                             const Request& request, Bytes key, bool unrolled);

std::unique_ptr<Context> make_lite_context(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                           Bytes key);

}  // namespace aesbench::fpga
