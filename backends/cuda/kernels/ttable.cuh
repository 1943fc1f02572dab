// T-tables in shared memory, with a copy in each of the 32 banks, so no look-up conflicts.
//
// An address is the state's byte times 128 plus the lane's own start, which one dot product makes,
// and outside the ALU at that. The table's offset is an immediate.
#pragma once

#include "common/tables.hpp"
#include "cuda/kernels/device.cuh"

namespace aesbench::cuda {

static IN_GLOBAL_MEMORY const Table first_tables[2] = {rotated_table(common::encrypt_table, 0),
                                                       rotated_table(common::decrypt_table, 0)};

// With two tables, rows 2 and 3 reuse those of rows 0 and 1, turned by half a word. With one,
// all rows reuse that of row 0. `Before` tables of another kind lie ahead of these.
template <bool Inverse, int Tables, int Before = 0>
class SharedTables {
 public:
  DEVICE explicit SharedTables(const Thread& thread)
      : thread_(thread), lane_start_(thread.shared_address() + 4 * thread.lane()) {}

  DEVICE static void fill(const Thread& thread) {
    for (unsigned at = thread.index; at < Tables * table_bytes / sizeof(Columns);
         at += thread.count) {
      const unsigned table = at / 2048;
      const std::uint32_t entry = first_tables[Inverse ? 1 : 0].entry[at / 8 % 256];
      const std::uint32_t word = turned(entry, table);
      thread.shared_columns(Before * 2048 + at) = {{word, word, word, word}};
    }
  }

  // What the byte in this row of `column` adds to its new column.
  DEVICE std::uint32_t term(std::uint32_t column, int row) const {
    const std::uint32_t word = entry(row % Tables, column, row);
    return row < Tables ? word : turned(word, row - row % Tables);
  }

  DEVICE Columns round(const Columns& state, Columns key) const {
    UNROLL for (int column = 0; column < 4; ++column) {
      const auto pair = [&](int row) {
        const std::uint32_t odd = look_up(state, column, row + 1);
        return look_up(state, column, row) ^ (Tables == 1 ? turned(odd, 1) : odd);
      };
      key.word[column] ^= pair(0) ^ (Tables == 4 ? pair(2) : turned(pair(2), 2));
    }
    return key;
  }

  DEVICE Columns last_round(const Columns& state, Columns key) const {
    UNROLL for (int column = 0; column < 4; ++column) {
      std::uint32_t w[4];
      UNROLL for (int row = 0; row < 4; ++row) w[row] =
          entry(0, state.word[source_column<Inverse>(column, row)], row);
      if constexpr (Inverse) {
        // An entry is s times 14, 9, 13 and 11. Those add up to 1, so its bytes add up to s.
        const std::uint32_t upper = pick_bytes(w[0], w[1], 0x5140) ^ pick_bytes(w[0], w[1], 0x7362);
        const std::uint32_t lower = pick_bytes(w[2], w[3], 0x5140) ^ pick_bytes(w[2], w[3], 0x7362);
        key.word[column] ^= pick_bytes(upper, lower, 0x5410) ^ pick_bytes(upper, lower, 0x7632);
      } else {
        // Byte 1 of an entry is the S-box's output itself.
        key.word[column] ^=
            pick_bytes(pick_bytes(w[0], w[1], 0x51), pick_bytes(w[2], w[3], 0x51), 0x5410);
      }
    }
    return key;
  }

  template <int First, int Rounds>
  DEVICE Columns rounds_from(const Job& job, Columns state) const {
    UNROLL for (int i = First; i < Rounds; ++i) state = round(state, job.keys[i]);
    return last_round(state, job.keys[Rounds]);
  }

 private:
  DEVICE static std::uint32_t turned(std::uint32_t word, int rows) {
    return pick_bytes(word, word, 0x7654 - 0x1111 * rows);
  }

  DEVICE std::uint32_t entry(int table, std::uint32_t column, int row) const {
    return thread_.shared_word(scaled_byte(column, row, 128, lane_start_) +
                               (Before + table) * table_bytes);
  }

  DEVICE std::uint32_t look_up(const Columns& state, int column, int row) const {
    return entry(row % Tables, state.word[source_column<Inverse>(column, row)], row);
  }

  const Thread& thread_;
  std::uint32_t lane_start_;
};

template <Operation Op, int Rounds, int Tables>
struct TableKernel {
  using Argument = Job;
  static constexpr unsigned max_threads = max_table_threads;
  using Cipher = SharedTables<Op == Operation::ecb_decrypt || Op == Operation::cbc_decrypt, Tables>;

  DEVICE static void prepare(const Job&, const Thread& thread) { Cipher::fill(thread); }

  DEVICE static void run(const Job& job, const Thread& thread) {
    const Cipher cipher(thread);
    if constexpr (Op == Operation::ctr) {
      run_ctr(job, thread, cipher);
    } else if constexpr (Op == Operation::cbc_encrypt) {
      if (thread.global_index() != 0) return;
      Columns chain = job.iv;
      NO_UNROLL for (unsigned at = 0; at < job.blocks; ++at) {
        job.out[at] = chain =
            cipher.template rounds_from<1, Rounds>(job, job.in[at] ^ job.keys[0] ^ chain);
      }
    } else {
      NO_UNROLL for (unsigned at = thread.global_index(); at < job.blocks;
                     at += thread.global_count()) {
        Columns mask{};
        if constexpr (Op == Operation::cbc_decrypt) mask = at == 0 ? job.iv : job.in[at - 1];
        job.out[at] = cipher.template rounds_from<1, Rounds>(job, job.in[at] ^ job.keys[0]) ^ mask;
      }
    }
  }

  // A thread takes every 256th block, so only byte 14 of its counter changes until that wraps. That
  // byte reaches one look-up of the first round and four of the second; the other 27 are kept.
  DEVICE static void run_ctr(const Job& job, const Thread& thread, const Cipher& cipher) {
    const unsigned teams = thread.global_count() / ctr_row_blocks;
    const unsigned share =
        ((job.blocks + ctr_row_blocks - 1) / ctr_row_blocks + teams - 1) / teams * ctr_row_blocks;
    const unsigned first = thread.global_index() / ctr_row_blocks * share;
    const unsigned end = first + share < job.blocks ? first + share : job.blocks;
    Columns kept{};
    std::uint32_t kept_column = 0;
    std::uint32_t changing = 0;
    NO_UNROLL for (unsigned at = first + thread.index % ctr_row_blocks; at < end;
                   at += ctr_row_blocks) {
      const Columns text = job.in[at];
      if ((changing & 0xff0000) == 0) {
        const Columns counter = advanced(job.iv, at);
        const Columns once = cipher.round(counter ^ job.keys[0], job.keys[1]);
        changing = counter.word[3];
        kept_column = once.word[1] ^ cipher.term(changing ^ job.keys[0].word[3], 2);
        kept = with_column_1(cipher, cipher.round(once, job.keys[2]), once.word[1]);
      }
      const std::uint32_t column = kept_column ^ cipher.term(changing ^ job.keys[0].word[3], 2);
      job.out[at] =
          text ^ cipher.template rounds_from<3, Rounds>(job, with_column_1(cipher, kept, column));
      changing += 1U << 16;
    }
  }

  // Adds, or takes away, what column 1 gives to the next round.
  DEVICE static Columns with_column_1(const Cipher& cipher, Columns state, std::uint32_t column) {
    UNROLL for (int row = 0; row < 4; ++row) state.word[(5 - row) % 4] ^= cipher.term(column, row);
    return state;
  }
};

}  // namespace aesbench::cuda
