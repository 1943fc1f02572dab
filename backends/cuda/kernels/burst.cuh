// `ttable` for the segments of a burst, each under any key: see common/segment.hpp.
#pragma once

#include "cuda/kernels/gcm.cuh"
#include "cuda/kernels/xts.cuh"

namespace aesbench::cuda {

template <Operation Op, int Tables, Multiplier With = Multiplier::integer>
struct BurstKernel {
  using Argument = BurstJob;
  static constexpr unsigned max_threads = burst_threads(Op, With);

  static constexpr bool inverse =
      Op == Operation::ecb_decrypt || Op == Operation::cbc_decrypt || Op == Operation::xts_decrypt;
  // XTS encrypts its tweaks even as it decrypts, by one forward table after the inverse ones.
  static constexpr bool both_ways = Op == Operation::xts_decrypt;
  static constexpr int data_tables = shared_tables(Op, Tables) - (both_ways ? 1 : 0);
  using Cipher = SharedTables<inverse, data_tables>;
  using Forward = std::conditional_t<both_ways, SharedTables<false, 1, data_tables>, Cipher>;

  DEVICE static void prepare(const BurstJob&, const Thread& thread) {
    Cipher::fill(thread);
    if constexpr (both_ways) Forward::fill(thread);
  }

  DEVICE static void run(const BurstJob& job, const Thread& thread) {
    const Cipher cipher(thread);
    for_each_share(job, thread, [&](const Share& share) {
      if constexpr (Op == Operation::gcm_encrypt || Op == Operation::gcm_decrypt) {
        run_gcm<Op == Operation::gcm_encrypt, With>(cipher, share);
      } else if constexpr (Op == Operation::xts_encrypt || Op == Operation::xts_decrypt) {
        run_xts<Op == Operation::xts_encrypt>(cipher, Forward(thread), share);
      } else {
        run_blocks(cipher, share);
      }
    });
  }

  // For CBC encryption a team has one lane, so a thread runs a stream.
  DEVICE static void run_blocks(const Cipher& cipher, const Share& share) {
    const HeldKeys<0> keys(share);
    const unsigned blocks = (share.segment.bytes + 15) / 16;
    Columns iv = share.iv();
    NO_UNROLL for (unsigned at = share.lane; at < blocks; at += share.lanes) {
      const Columns text = share.in[at];
      if constexpr (Op == Operation::cbc_encrypt) {
        share.out[at] = iv = keys.run(cipher, text ^ iv);
      } else if constexpr (Op == Operation::cbc_decrypt) {
        if (at > 0) iv = share.in[at - 1];
        share.out[at] = keys.run(cipher, text) ^ iv;
      } else if constexpr (Op == Operation::ctr) {
        share.out[at] = keys.run(cipher, advanced(iv, at)) ^ text;
      } else {
        static_assert(Op == Operation::ecb_encrypt || Op == Operation::ecb_decrypt);
        share.out[at] = keys.run(cipher, text);
      }
    }
  }
};

}  // namespace aesbench::cuda
