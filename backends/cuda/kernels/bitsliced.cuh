// Constant time. A thread holds 32 blocks in 128 registers, one for each bit of the state, so
// ShiftRows is only a renaming. The round keys lie in shared memory, a word of ones or zeros a bit.
#pragma once

#include "common/sbox_circuit.hpp"
#include "cuda/kernels/device.cuh"

namespace aesbench::cuda {

template <Operation Op>
struct BitslicedKernel {
  using Argument = Job;
  static constexpr unsigned max_threads = bitsliced_threads;
  static constexpr bool inverse = Op == Operation::ecb_decrypt;
  using Column = std::uint32_t[32];  // row r, bit b at 8r + b
  using State = Column[4];

  // The S-box circuit leaves its constant to the keys on the side of the affine map.
  DEVICE static std::uint32_t key_word(const Job& job, int round, int column) {
    const bool carries_constant = round != (inverse ? job.rounds : 0);
    return job.keys[round].word[column] ^
           (carries_constant ? common::sbox_constant * 0x01010101 : 0);
  }

  DEVICE static void prepare(const Job& job, const Thread& thread) {
    for (unsigned at = thread.index; at < 32U * job.rounds; at += thread.count) {
      const std::uint32_t bits = key_word(job, at / 32, at / 8 % 4) >> at % 8 * 4;
      thread.shared_columns(at) = {
          {spread(bits, 0), spread(bits, 1), spread(bits, 2), spread(bits, 3)}};
    }
  }

  // A warp takes 1024 neighbouring blocks, with its lanes side by side in memory.
  DEVICE static void run(const Job& job, const Thread& thread) {
    const unsigned first =
        (thread.global_index() - thread.lane()) * bitsliced_blocks + thread.lane();
    if (first >= job.blocks) return;
    State state;
    Op == Operation::ctr ? count(state, advanced(job.iv, first)) : load(state, job, first);
    UNROLL for (int column = 0; column < 4; ++column) add_key(state[column], thread, 0, column);
    NO_UNROLL for (int round = 1;; ++round) {
      UNROLL for (int byte = 0; byte < 16; ++byte) {
        std::uint32_t* bits = &state[byte / 4][byte % 4 * 8];
        inverse ? common::inverse_sbox_circuit(bits) : common::sbox_circuit(bits);
      }
      shift_rows(state);
      if (round == job.rounds) break;
      UNROLL for (int column = 0; column < 4; ++column) {
        mix(state[column]);
        add_key(state[column], thread, round, column);
      }
    }
    store(state, job, afresh(first));
  }

  DEVICE static std::uint32_t spread(std::uint32_t word, int bit) {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(word << (31 - bit)) >> 31);
  }

  // Exchanges bit j of word i with bit i of word j.
  DEVICE static void transpose(Column& words) {
    UNROLL for (int stage = 4; stage >= 0; --stage) {
      const int distance = 1 << stage;
      const std::uint32_t low = ~0U / ((1U << distance) + 1);
      UNROLL for (int i = 0; i < 32; ++i) {
        if ((i & distance) != 0) continue;
        const std::uint32_t one = words[i], other = words[i + distance];
        words[i] = stage == 4   ? pick_bytes(one, other, 0x5410)
                   : stage == 3 ? pick_bytes(one, other, 0x6240)
                                : merge(low, one, other << distance);
        words[i + distance] = stage == 4   ? pick_bytes(one, other, 0x7632)
                              : stage == 3 ? pick_bytes(one, other, 0x7351)
                                           : merge(low, one >> distance, other);
      }
    }
  }

  DEVICE static std::uint32_t merge(std::uint32_t mask, std::uint32_t ones, std::uint32_t zeros) {
    return (ones & mask) | (zeros & ~mask);
  }

  DEVICE static void load(State& state, const Job& job, unsigned first) {
    UNROLL for (unsigned i = 0; i < bitsliced_blocks; ++i) {
      const unsigned at = i * warp_threads;
      const Columns block = at < job.blocks - first ? (job.in + first)[at] : Columns{};
      UNROLL for (int column = 0; column < 4; ++column) state[column][i] = block.word[column];
    }
    UNROLL for (int column = 0; column < 4; ++column) transpose(state[column]);
  }

  // The counters `base` + 32i, from a ripple adder, which is cheaper than transposing them.
  DEVICE static void count(State& state, const Columns& base) {
    std::uint32_t carry = 0;
    UNROLL for (int weight = 0; weight < 128; ++weight) {
      const int byte = 15 - weight / 8;
      const int place = byte % 4 * 8 + weight % 8;
      const std::uint32_t bit = spread(base.word[byte / 4], place);
      // Bit `weight` of 32i, for each i.
      const std::uint32_t step =
          weight >= 5 && weight < 10 ? ~(~0U / ((1U << (1 << (weight % 5))) + 1)) : 0;
      state[byte / 4][place] = bit ^ step ^ carry;
      carry = (bit & step) | (carry & (bit ^ step));
    }
  }

  DEVICE static void store(State& state, const Job& job, unsigned first) {
    Columns last_key;
    UNROLL for (int column = 0; column < 4; ++column) {
      transpose(state[column]);
      last_key.word[column] = key_word(job, job.rounds, column);
    }
    UNROLL for (unsigned i = 0; i < bitsliced_blocks; ++i) {
      const unsigned at = i * warp_threads;
      const Columns block =
          Columns{{state[0][i], state[1][i], state[2][i], state[3][i]}} ^ last_key;
      if (at < job.blocks - first) {
        (job.out + first)[at] = Op == Operation::ctr ? block ^ (job.in + first)[at] : block;
      }
    }
  }

  DEVICE static void add_key(Column& bits, const Thread& thread, int round, int column) {
    UNROLL for (int i = 0; i < 8; ++i) {
      const Columns key = thread.shared_columns(32 * round + 8 * column + i);
      UNROLL for (int j = 0; j < 4; ++j) bits[4 * i + j] ^= key.word[j];
    }
  }

  DEVICE static void shift_rows(State& state) {
    UNROLL for (int bit = 8; bit < 32; ++bit) {
      const std::uint32_t before[] = {state[0][bit], state[1][bit], state[2][bit], state[3][bit]};
      UNROLL for (int column = 0; column < 4; ++column) state[column][bit] =
          before[source_column<inverse>(column, bit / 8)];
    }
  }

  // Bit `at` of twice the bytes in `bits`.
  DEVICE static std::uint32_t doubled(const Column& bits, int at) {
    return (at % 8 == 0 ? 0 : bits[(at + 31) % 32]) ^
           ((0x1b >> at % 8 & 1) != 0 ? bits[at | 7] : 0);
  }

  DEVICE static void mix(Column& bits) {
    Column pairs, result;
    if constexpr (inverse) {
      // InvMixColumns is this step, then MixColumns.
      UNROLL for (int i = 0; i < 32; ++i) pairs[i] = bits[i] ^ bits[i ^ 16];
      UNROLL for (int i = 0; i < 32; ++i) result[i] = doubled(pairs, i);
      UNROLL for (int i = 0; i < 32; ++i) bits[i] ^= doubled(result, i % 16);
    }
    UNROLL for (int i = 0; i < 32; ++i) pairs[i] = bits[i] ^ bits[(i + 8) % 32];
    UNROLL for (int i = 0; i < 32; ++i) result[i] =
        doubled(pairs, i) ^ bits[(i + 8) % 32] ^ pairs[i ^ 16];
    UNROLL for (int i = 0; i < 32; ++i) bits[i] = result[i];
  }
};

}  // namespace aesbench::cuda
