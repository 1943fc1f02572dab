// CBC encryption is serial within a message, so a burst runs a message in each lane.
#pragma once

#include "native/key_row.hpp"
#include "native/lanes.hpp"
#include "native/stream_modes.hpp"

namespace aesbench::native {
namespace {

template <typename K>
class CbcStreams {
  using V = Blocks<K::lanes>;
  // With more, their pages no longer fit the first TLB, and an Ice Lake is a third slower.
  static constexpr int most_streams = K::batch * K::lanes < 16 ? K::batch * K::lanes : 16;
  static constexpr int round_blocks = K::batch * K::lanes;  // of LaneSchedules

 public:
  // Its arrays are written before they are read, and clearing them would cost a short burst dearly.
  explicit CbcStreams(const KeyRow& keys) : keys_(keys) {}
  ~CbcStreams() {
    if (loaded_lanes_ > 0) explicit_bzero(lane_keys_, sizeof lane_keys_);
  }

  void encrypt(const KeyedMessage* next, const KeyedMessage* end) {
    for (;;) {
      for (; count_ < most_streams && next != end; ++next) begin(*next);
      if (count_ <= 1) break;
      // All go as far as the shortest, whose lane then takes another message.
      std::size_t bytes = left_[0];
      for (int i = 1; i < count_; ++i) bytes = left_[i] < bytes ? left_[i] : bytes;
      run_in_fewest_vectors<1>(bytes);
      advance(bytes);
    }
    if (count_ == 0) return;
    Stream last{{}, key_at(keys_, key_[0])};
    store(last.chain, chain_[0]);
    cbc_encrypt<K>(last, in_[0], out_[0], left_[0]);
  }

 private:
  void begin(const KeyedMessage& keyed) {
    in_[count_] = keyed.message.in;
    out_[count_] = keyed.message.out;
    left_[count_] = keyed.message.bytes;
    key_[count_] = keyed.key;
    chain_[count_] = load<OneBlock>(keyed.message.iv.data());
    ++count_;
  }

  ALWAYS_INLINE void copy_stream(int to, int from) {
    in_[to] = in_[from];
    out_[to] = out_[from];
    left_[to] = left_[from];
    key_[to] = key_[from];
    chain_[to] = chain_[from];
  }

  void advance(std::size_t bytes) {
    for (int i = count_ - 1; i >= 0; --i) {
      in_[i] += bytes;
      out_[i] += bytes;
      left_[i] -= bytes;
      if (left_[i] == 0) copy_stream(i, --count_);
    }
  }

  template <int N>
  ALWAYS_INLINE void run_in_fewest_vectors(std::size_t bytes) {
    if constexpr (N * K::lanes < most_streams) {
      if (count_ > N * K::lanes) return run_in_fewest_vectors<2 * N>(bytes);
    }
    // An idle lane repeats the first stream, and so writes the same bytes to the same place.
    for (int i = count_; i < N * K::lanes; ++i) copy_stream(i, 0);
    if (keys_.count == 1) return run<N>(LoopSchedule<K>(keys_.first.data), bytes);
    load_lane_keys(N * K::lanes);
    run<N>(LaneSchedules{lane_keys_, keys_.first.data.rounds}, bytes);
  }

  void load_lane_keys(int lanes) {
    for (int i = 0; i < lanes; ++i) {
      if (i < loaded_lanes_ && loaded_key_[i] == key_[i]) continue;
      loaded_key_[i] = key_[i];
      const Schedule schedule = key_at(keys_, key_[i]).data;
      for (int round = 0; round <= schedule.rounds; ++round) {
        store(lane_keys_ + (round * round_blocks + i) * block_bytes,
              load<OneBlock>(schedule.keys + round * block_bytes));
      }
    }
    loaded_lanes_ = lanes > loaded_lanes_ ? lanes : loaded_lanes_;
  }

  template <int N, typename Schedules>
  [[gnu::noinline]] void run(Schedules schedules, std::size_t bytes) {
    auto* const chains = reinterpret_cast<std::uint8_t*>(chain_);
    V x[N];
    UNROLLED for (int i = 0; i < N; ++i) x[i] = vectors_at<V>(chains)(i);
    std::size_t at = 0;
    if constexpr (K::lanes == 4) {
      at = bytes / sizeof(V) * sizeof(V);
      if (at > 0) run_lines(schedules, x, at);
    }
    for (; at < bytes; at += block_bytes) run_block(schedules, x, at);
    UNROLLED for (int i = 0; i < N; ++i) store(chains + i * sizeof(V), x[i]);
  }

  template <int N>
  ALWAYS_INLINE void run_block(const auto& schedules, V (&x)[N], std::size_t at) const {
    prefetch_some<N>(at);
    UNROLLED for (int i = 0; i < N; ++i) {
      const V text =
          gather<V>([&](int lane) ALWAYS_INLINE { return in_[i * K::lanes + lane] + at; });
      x[i] ^= opaque(text ^ K::template whitening<V>(schedules, i));
    }
    K::template rounds<false>(schedules, x, [](int) ALWAYS_INLINE { return V{}; });
    UNROLLED for (int i = 0; i < N; ++i) {
      scatter(x[i], [&](int lane) ALWAYS_INLINE { return out_[i * K::lanes + lane] + at; });
    }
  }

  // Four blocks of a stream take one read and one write. Each step does those of one vector's
  // streams, a line ahead and a line behind, so that the rounds never wait for them.
  template <int N>
  ALWAYS_INLINE void run_lines(const auto& schedules, V (&x)[N], std::size_t bytes) const {
    V texts[2][N][4], outputs[2][N][4];  // for even and odd lines, by vector, then block
    const auto side_of = [](std::size_t at) ALWAYS_INLINE { return at / sizeof(V) % 2; };
    const auto read = [&](int i, std::size_t at) ALWAYS_INLINE {
      V lines[4];
      UNROLLED for (int lane = 0; lane < 4; ++lane) lines[lane] = load<V>(in_[4 * i + lane] + at);
      transpose_lanes(lines);
      const V whitening = K::template whitening<V>(schedules, i);
      UNROLLED for (int block = 0; block < 4; ++block) texts[side_of(at)][i][block] =
          lines[block] ^ whitening;
    };
    const auto write = [&](int i, std::size_t at) ALWAYS_INLINE {
      V lines[4];
      UNROLLED for (int block = 0; block < 4; ++block) lines[block] =
          outputs[side_of(at)][i][block];
      transpose_lanes(lines);
      UNROLLED for (int lane = 0; lane < 4; ++lane) store(out_[4 * i + lane] + at, lines[lane]);
    };
    UNROLLED for (int i = 0; i < N; ++i) read(i, 0);
    for (std::size_t at = 0; at < bytes; at += sizeof(V)) {
      for (int block = 0; block < 4; ++block) {
        const auto move_lines = [&](int step) ALWAYS_INLINE {
          if (block >= N) return;
          if (step == 1 && at + sizeof(V) < bytes) read(block, at + sizeof(V));
          if (step == 5 && at > 0) write(block, at - sizeof(V));
        };
        prefetch_some<N>(at + block * block_bytes);
        UNROLLED for (int i = 0; i < N; ++i) x[i] ^= texts[side_of(at)][i][block];
        K::template rounds<false>(
            schedules, x, [](int) ALWAYS_INLINE { return V{}; }, move_lines);
        UNROLLED for (int i = 0; i < N; ++i) outputs[side_of(at)][i][block] = x[i];
      }
    }
    UNROLLED for (int i = 0; i < N; ++i) write(i, bytes - sizeof(V));
  }

  // There are more streams than the hardware's prefetchers follow. A line lasts four steps, so
  // each step fetches for a quarter of them.
  template <int N>
  ALWAYS_INLINE void prefetch_some(std::size_t at) const {
    constexpr int quarter = N * K::lanes / 4;
    constexpr std::size_t ahead = 192;
    const std::size_t first = at / block_bytes % 4 * quarter;
    UNROLLED for (int i = 0; i < quarter; ++i) {
      prefetch(in_[first + i], at + ahead);
      prefetch(out_[first + i], at + ahead);
    }
  }

  const KeyRow& keys_;
  int count_ = 0;
  int loaded_lanes_ = 0;
  const std::uint8_t* in_[most_streams];
  std::uint8_t* out_[most_streams];
  std::size_t left_[most_streams];
  std::uint32_t key_[most_streams];
  std::uint32_t loaded_key_[most_streams];
  alignas(64) OneBlock chain_[most_streams];
  alignas(64) std::uint8_t lane_keys_[15 * round_blocks * block_bytes];
};

template <typename K>
void cbc_encrypt_burst(const KeyRow& keys, const Burst& burst) {
  CbcStreams<K>(keys).encrypt(burst.messages.data(), burst.messages.data() + burst.messages.size());
}

}  // namespace
}  // namespace aesbench::native
