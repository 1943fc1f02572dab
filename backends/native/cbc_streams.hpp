// CBC encryption is serial within a message, so a burst runs a message in each lane.
#pragma once

#include "native/key_row.hpp"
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
    if (keys_.count == 1) return run<N>(keys_.first.data, bytes);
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
    for (std::size_t at = 0; at < bytes; at += block_bytes) {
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
    UNROLLED for (int i = 0; i < N; ++i) store(chains + i * sizeof(V), x[i]);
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
bool cbc_encrypt_burst(const KeyRow& keys, const Burst& burst) {
  CbcStreams<K>(keys).encrypt(burst.messages.data(), burst.messages.data() + burst.messages.size());
  return true;
}

}  // namespace
}  // namespace aesbench::native
