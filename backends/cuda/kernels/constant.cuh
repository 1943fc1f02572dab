// Wang and Chu's design: four tables and the keys in constant memory, and a block for each thread.
// Constant memory serves a warp's distinct addresses in turn, which is what binds it.
#pragma once

#include "common/tables.hpp"
#include "cuda/kernels/device.cuh"

namespace aesbench::cuda {

// The four T-tables, then the last round's S-box.
struct RoundTables {
  Table mixed[4];
  Table plain;
};

template <typename Words, typename Bytes>
constexpr RoundTables round_tables(const Words& words, const Bytes& box) {
  return {{rotated_table(words, 0), rotated_table(words, 1), rotated_table(words, 2),
           rotated_table(words, 3)},
          rotated_table(box, 0)};
}

static IN_CONSTANT_MEMORY const RoundTables constant_tables[2] = {
    round_tables(common::encrypt_table, common::sbox),
    round_tables(common::decrypt_table, common::inverse_sbox)};

template <bool Inverse>
struct ConstantKernel {
  using Argument = Job;
  static constexpr unsigned max_threads = max_table_threads;

  DEVICE static void prepare(const Job&, const Thread&) {}

  DEVICE static void run(const Job& job, const Thread& thread) {
    const unsigned at = thread.global_index();
    if (at >= job.blocks) return;
    Columns state = job.in[at] ^ job.keys[0];
    for (int round = 1; round < job.rounds; ++round) state = step<false>(state, job.keys[round]);
    job.out[at] = step<true>(state, job.keys[job.rounds]);
  }

  template <bool Last>
  DEVICE static Columns step(const Columns& state, Columns next) {
    const RoundTables& tables = constant_tables[Inverse ? 1 : 0];
    UNROLL for (int column = 0; column < 4; ++column) {
      UNROLL for (int row = 0; row < 4; ++row) {
        const unsigned byte = state.word[source_column<Inverse>(column, row)] >> 8 * row & 0xff;
        next.word[column] ^=
            Last ? tables.plain.entry[byte] << 8 * row : tables.mixed[row].entry[byte];
      }
    }
    return next;
  }
};

}  // namespace aesbench::cuda
