// CBC encryption is serial within a message, so a burst runs a message in each lane.
#pragma once

#include "native/lanes.hpp"
#include "native/stream_modes.hpp"
#include "native/streams.hpp"

namespace aesbench::native {
namespace {

template <typename K>
class CbcStreams {
  using V = Blocks<K::lanes>;
  static constexpr int most_streams = K::batch * K::lanes;

 public:
  explicit CbcStreams(const KeyRow& keys) : keys_(keys), streams_(keys) {}

  void encrypt(const KeyedMessage* next, const KeyedMessage* end) {
    const int wanted = keys_.cbc_streams < most_streams ? keys_.cbc_streams : most_streams;
    for (;;) {
      for (; streams_.count < wanted && next != end; ++next) {
        streams_.add(*next, next->message.bytes, {load<OneBlock>(next->message.iv.data())});
      }
      if (streams_.count <= 1) break;
      streams_.run_until_one_ends([this]<int N>(const auto& schedules, std::size_t bytes)
                                      ALWAYS_INLINE { this->template run<N>(schedules, bytes); },
                                  Idle{});
    }
    if (streams_.count == 0) return;
    Stream last{{}, key_at(keys_, streams_.message[0]->key)};
    store(last.chain, streams_.state[0][0]);
    cbc_encrypt<K>(last, streams_.in[0], streams_.out[0], streams_.left[0]);
  }

 private:
  template <int N, typename Schedules>
  [[gnu::noinline]] void run(Schedules schedules, std::size_t bytes) {
    auto* const chains = reinterpret_cast<std::uint8_t*>(streams_.state[0]);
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
    streams_.template prefetch_some<N>(at);
    UNROLLED for (int i = 0; i < N; ++i) {
      const V text =
          gather<V>([&](int lane) ALWAYS_INLINE { return streams_.in[i * K::lanes + lane] + at; });
      x[i] ^= opaque(text ^ K::template whitening<V>(schedules, i));
    }
    K::template rounds<false>(schedules, x, [](int) ALWAYS_INLINE { return V{}; });
    UNROLLED for (int i = 0; i < N; ++i) {
      scatter(x[i], [&](int lane) ALWAYS_INLINE { return streams_.out[i * K::lanes + lane] + at; });
    }
  }

  // Four blocks of a stream take one read and one write. Each step does those of a quarter of
  // the vectors' streams, a line ahead and a line behind, so that the rounds never wait for them.
  template <int N>
  ALWAYS_INLINE void run_lines(const auto& schedules, V (&x)[N], std::size_t bytes) const {
    V texts[2][N][4], outputs[2][N][4];  // for even and odd lines, by vector, then block
    const auto side_of = [](std::size_t at) ALWAYS_INLINE { return at / sizeof(V) % 2; };
    const auto read = [&](int i, std::size_t at) ALWAYS_INLINE {
      V lines[4];
      UNROLLED for (int lane = 0; lane < 4; ++lane) lines[lane] =
          load<V>(streams_.in[4 * i + lane] + at);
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
      UNROLLED for (int lane = 0; lane < 4; ++lane)
          store(streams_.out[4 * i + lane] + at, lines[lane]);
    };
    UNROLLED for (int i = 0; i < N; ++i) read(i, 0);
    for (std::size_t at = 0; at < bytes; at += sizeof(V)) {
      for (int block = 0; block < 4; ++block) {
        const auto move_lines = [&](int step) ALWAYS_INLINE {
          const int i = step % 4 == 1 ? block : block + 4;
          if (step % 2 == 0 || (N <= 4 && step % 4 == 3) || i >= N) return;
          if (step < 4 && at + sizeof(V) < bytes) read(i, at + sizeof(V));
          if (step > 4 && at > 0) write(i, at - sizeof(V));
        };
        // The streams' lines share few sets of the cache, so one fetched too early is lost again.
        streams_.template prefetch_some<N>(at + block * block_bytes, 128, 64);
        UNROLLED for (int i = 0; i < N; ++i) x[i] ^= texts[side_of(at)][i][block];
        K::template rounds<false>(
            schedules, x, [](int) ALWAYS_INLINE { return V{}; }, move_lines);
        UNROLLED for (int i = 0; i < N; ++i) outputs[side_of(at)][i][block] = x[i];
      }
    }
    UNROLLED for (int i = 0; i < N; ++i) write(i, bytes - sizeof(V));
  }

  const KeyRow& keys_;
  Streams<K, most_streams, 1, 1> streams_;
};

template <typename K>
void cbc_encrypt_burst(const KeyRow& keys, const Burst& burst) {
  CbcStreams<K>(keys).encrypt(burst.messages.data(), burst.messages.data() + burst.messages.size());
}

}  // namespace
}  // namespace aesbench::native
