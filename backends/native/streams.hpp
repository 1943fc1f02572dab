// Where each block of a message waits for the one before, a burst runs a message in each lane.
#pragma once

#include "native/batches.hpp"
#include "native/key_row.hpp"

namespace aesbench::native {
namespace {

// The messages that are in the lanes. Each has `InFlight` blocks in the cipher at once, and carries
// `StateBlocks` from one run to the next.
// The arrays are written before they are read, and clearing them would cost a short burst dearly.
template <typename K, int MostStreams, int InFlight, int StateBlocks>
class Streams {
 public:
  explicit Streams(const KeyRow& keys) : keys_(keys) {}
  ~Streams() {
    if (loaded_lanes_ > 0) explicit_bzero(lane_keys_, sizeof lane_keys_);
  }

  // Of the message it runs the first `bytes`, which are one or more whole blocks.
  ALWAYS_INLINE void add(const KeyedMessage& keyed, std::size_t bytes,
                         const OneBlock (&first_state)[StateBlocks]) {
    message[count] = &keyed;
    in[count] = keyed.message.in;
    out[count] = keyed.message.out;
    left[count] = bytes;
    UNROLLED for (int part = 0; part < StateBlocks; ++part) state[part][count] = first_state[part];
    ++count;
  }

  // All go as far as the shortest, by run.operator()<N>(schedules, bytes) on N vectors of lanes.
  // Then each stream that has ended is passed to ended(), by its lane, and leaves.
  ALWAYS_INLINE void run_until_one_ends(auto run, auto ended) {
    std::size_t bytes = left[0];
    for (int i = 1; i < count; ++i) bytes = left[i] < bytes ? left[i] : bytes;
    run_in_fewest_vectors<1>(run, bytes);
    for (int i = count - 1; i >= 0; --i) {
      in[i] += bytes;
      out[i] += bytes;
      left[i] -= bytes;
      if (left[i] > 0) continue;
      ended(i);
      copy_stream(i, --count);
    }
  }

  // There are more streams than the hardware's prefetchers follow. A line lasts four steps, so
  // each step fetches for a quarter of them.
  template <int N>
  ALWAYS_INLINE void prefetch_some(std::size_t at, std::size_t in_ahead = 192,
                                   std::size_t out_ahead = 192) const {
    constexpr int quarter = N * K::lanes / 4;
    const std::size_t first = at / block_bytes % 4 * quarter;
    UNROLLED for (int i = 0; i < quarter; ++i) {
      prefetch(in[first + i], at + in_ahead);
      prefetch(out[first + i], at + out_ahead);
    }
  }

  int count = 0;
  const KeyedMessage* message[MostStreams];
  const std::uint8_t* in[MostStreams];
  std::uint8_t* out[MostStreams];
  std::size_t left[MostStreams];
  alignas(64) OneBlock state[StateBlocks][MostStreams];

 private:
  static constexpr int round_blocks = K::batch * K::lanes;  // of LaneSchedules

  ALWAYS_INLINE void copy_stream(int to, int from) {
    message[to] = message[from];
    in[to] = in[from];
    out[to] = out[from];
    left[to] = left[from];
    UNROLLED for (int part = 0; part < StateBlocks; ++part) state[part][to] = state[part][from];
  }

  template <int N>
  ALWAYS_INLINE void run_in_fewest_vectors(auto& run, std::size_t bytes) {
    if constexpr (N * K::lanes < MostStreams) {
      if (count > N * K::lanes) return run_in_fewest_vectors<2 * N>(run, bytes);
    }
    // An idle lane repeats the first stream, and so writes the same bytes to the same place.
    for (int i = count; i < N * K::lanes; ++i) copy_stream(i, 0);
    if constexpr (K::in_hardware) {
      if (keys_.count > 1) {
        load_lane_keys(N * K::lanes);
        const LaneSchedules<InFlight> schedules{lane_keys_, keys_.first.data.rounds};
        return run.template operator()<N>(schedules, bytes);
      }
    }
    run.template operator()<N>(LoopSchedule<K>(keys_.first.data), bytes);
  }

  void load_lane_keys(int lanes) {
    for (int i = 0; i < lanes; ++i) {
      const std::uint32_t key = message[i]->key;
      if (i < loaded_lanes_ && loaded_key_[i] == key) continue;
      loaded_key_[i] = key;
      const Schedule schedule = key_at(keys_, key).data;
      for (int round = 0; round <= schedule.rounds; ++round) {
        store(lane_keys_ + (round * round_blocks + i) * block_bytes,
              load<OneBlock>(schedule.keys + round * block_bytes));
      }
    }
    loaded_lanes_ = lanes > loaded_lanes_ ? lanes : loaded_lanes_;
  }

  const KeyRow& keys_;
  int loaded_lanes_ = 0;
  std::uint32_t loaded_key_[MostStreams];
  alignas(64) std::uint8_t lane_keys_[15 * round_blocks * block_bytes];
};

}  // namespace
}  // namespace aesbench::native
