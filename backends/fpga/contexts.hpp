// The host's drivers: one each for the ports of aes_stream, aes_lite and aes_burst.
//
// Each loads its first keys in set_up(), after its constructor, so that its destructor also erases
// them from a core that fails there.
#pragma once

#include "aesbench/burst.hpp"
#include "common/profiling_context.hpp"
#include "fpga/platform.hpp"
#include "fpga/rtl.hpp"

namespace aesbench::fpga {

// A core holds one key at a time.
class CoreContext : public common::ProfilingContext {
 public:
  // Loads and expands another key, and tells what that cost.
  virtual Cost change_key(Bytes key) = 0;

 protected:
  // The host writes the key and polls, so it is busy throughout.
  static Cost cost_of_key_change(const Platform& platform, std::uint64_t cycles);
};

// `unrolled` only sets the budget for simulation.
std::unique_ptr<CoreContext> make_stream_context(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                                 const Request& request, Bytes key, bool unrolled);

std::unique_ptr<CoreContext> make_lite_context(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                               Bytes key);

// Runs the messages one by one on the one core, which has the first key, and pays for each change.
std::unique_ptr<BurstContext> make_one_key_bursts(std::unique_ptr<CoreContext> core, Cipher cipher,
                                                  std::span<const Bytes> keys);

// For the ports of aes_burst, whose slots hold many keys.
std::unique_ptr<BurstContext> make_slot_bursts(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                               const Request& request, std::span<const Bytes> keys);
std::unique_ptr<Context> make_slot_context(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                           const Request& request, Bytes key);

}  // namespace aesbench::fpga
