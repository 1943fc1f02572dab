// The host's drivers: one each for the ports of aes_stream, aes_lite and aes_burst.
//
// Each loads its first keys in set_up(), after its constructor, so that its destructor also erases
// them from a core that fails there.
#pragma once

#include "aesbench/burst.hpp"
#include "fpga/platform.hpp"
#include "fpga/rtl.hpp"

namespace aesbench::fpga {

// `unrolled` only sets the budget for simulation.
std::unique_ptr<BurstContext> make_stream_context(std::unique_ptr<Rtl> rtl,
                                                  const Platform& platform, const Request& request,
                                                  std::span<const Bytes> keys, bool unrolled);

std::unique_ptr<BurstContext> make_lite_context(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                                const Request& request,
                                                std::span<const Bytes> keys);

// Whose commands a design with the burst ports takes. Those of aes_batch include aes_burst's.
enum class Module { burst, batch };

// For the ports of aes_burst, whose slots hold many keys. Its bursts overlap.
std::unique_ptr<BurstContext> make_slot_bursts(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                               const Request& request, std::span<const Bytes> keys,
                                               Module module = Module::burst);

}  // namespace aesbench::fpga
