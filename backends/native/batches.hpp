// Walks a message in a kernel's widest batches, then in ever smaller ones.
//
// A kernel K gives:
//   lanes, batch                       blocks in a vector, and vectors in flight
//   in_hardware                        whether AES and multiply() are instructions
//   holds_keys                         whether there are registers enough for a HeldSchedule
//   round_key_bytes                    of one round's key, in the kernel's layout
//   expand<Inverse>(schedule, key)     the key schedule
//   whitening<V>(schedule)             what the caller must add to each block first; may be zero
//   rounds<Inverse>(schedule, x, mask) the rest of the cipher on x[i], with mask(i) added after
//
// One that is in hardware also gives:
//   multiply<High>(a, b)               the carry-less product of the low or the high halves
//   first_round(schedule, x)           so that rounds<false, 1>() can go on from there
//   shift_and_substitute(x)            ShiftRows and SubBytes alone
// Its rounds() takes a schedule for each lane too, and other work to spread between the rounds.
// It may give encrypt_cbc<Rounds>(), if its instructions allow a shorter chain than rounds() does.
#pragma once

#include <type_traits>

#include "native/partial.hpp"

namespace aesbench::native {
namespace {

constexpr std::size_t key_bytes(Schedule schedule) { return 4 * (schedule.rounds - 6); }

// A key for each block of a batch: by round, then vector, then lane. `Share` vectors in a row
// take the same keys.
template <int Share>
struct LaneSchedules {
  const std::uint8_t* keys;
  int rounds;
};

// Keys that stay where they are: one for each vector, or with `Share` one for each lane of that
// many vectors in a row.
template <int N, int Share = 0>
struct VectorSchedules {
  const std::uint8_t* keys[N];
  int rounds;
};

// One key, with the rounds that every key size has kept in registers.
template <typename V>
struct HeldSchedule {
  ALWAYS_INLINE explicit HeldSchedule(Schedule schedule)
      : keys(schedule.keys), rounds(schedule.rounds) {
    const auto of_round = [&](int round) ALWAYS_INLINE {
      return opaque(broadcast<V>(load<OneBlock>(keys + round * block_bytes)));
    };
    UNROLLED for (int round = 0; round < held; ++round) first[round] = of_round(round);
    last = of_round(rounds);
  }

  static constexpr int held = 10;
  const std::uint8_t* keys;
  int rounds;
  V first[held];
  V last;
};

// One key, in the best form for a loop that runs many short messages or steps under it.
template <typename K>
using LoopSchedule = std::conditional_t<K::holds_keys, HeldSchedule<Blocks<K::lanes>>, Schedule>;

struct Idle {
  ALWAYS_INLINE void operator()(int) const {}
};

template <typename K>
constexpr std::size_t batch_bytes_of = K::batch* K::lanes* block_bytes;

// The cipher on each x[i], with mask(i) added after. It calls between(0) to between(K::batch - 1).
template <typename K, bool Inverse, typename V, int N, typename Mask, typename Between = Idle>
ALWAYS_INLINE inline void crypt(const Schedule& schedule, V (&x)[N], Mask mask,
                                Between between = {}) {
  const V whitening = K::template whitening<V>(schedule);
  UNROLLED for (int i = 0; i < N; ++i) x[i] ^= whitening;
  if constexpr (K::in_hardware) {
    K::template rounds<Inverse>(schedule, x, mask, between);
  } else {
    K::template rounds<Inverse>(schedule, x, mask);
    UNROLLED for (int i = 0; i < K::batch; ++i) between(i);
  }
}

template <typename K>
ALWAYS_INLINE inline OneBlock encrypt_block(const Schedule& schedule, OneBlock block) {
  OneBlock x[] = {block};
  crypt<K, false>(schedule, x, [](int) ALWAYS_INLINE { return OneBlock{}; });
  return x[0];
}

template <typename V, int N, typename Step>
ALWAYS_INLINE inline void run_batch(const std::uint8_t*& in, std::uint8_t*& out, Step& step,
                                    bool streaming = false) {
  V x[N];
  step(in, x);
  if (__builtin_expect(streaming, false)) {
    UNROLLED for (int i = 0; i < N; ++i) store_streaming(out + i * sizeof(V), x[i]);
  } else {
    UNROLLED for (int i = 0; i < N; ++i) store(out + i * sizeof(V), x[i]);
  }
  in += sizeof x;
  out += sizeof x;
}

// What is left is under 2 * N vectors, so each bit of its length is one batch.
template <typename V, int N, typename Step>
ALWAYS_INLINE inline void run_remainder(const std::uint8_t*& in, std::uint8_t*& out,
                                        std::size_t bytes, Step& step) {
  if constexpr (N > 0) {
    if ((bytes & N * sizeof(V)) != 0) run_batch<V, N>(in, out, step);
    run_remainder<V, N / 2>(in, out, bytes, step);
  } else if constexpr (lanes_of<V> > 1) {
    run_remainder<OneBlock, lanes_of<V> / 2>(in, out, bytes, step);
  }
}

ALWAYS_INLINE inline void prefetch(const void* near, std::size_t offset) {
  __builtin_prefetch(
      reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(near) + offset));
}

// step(in, x) fills the array x with the output for that much of `in`. What is short of a batch is
// left to the caller, with `in` and `out` pointing at it.
template <typename K, typename Step>
ALWAYS_INLINE inline void for_each_whole_batch(const Key& key, const std::uint8_t*& in,
                                               std::uint8_t*& out, std::size_t bytes, Step step) {
  // Hardware prefetchers stop at each page's end; this distance carries the stream across.
  constexpr std::size_t prefetch_bytes = 2048;
  constexpr std::size_t output_prefetch_bytes = 512;
  const bool streaming =
      bytes >= key.streaming_bytes && in != out && reinterpret_cast<std::uintptr_t>(out) % 64 == 0;
  for (std::size_t left = bytes / batch_bytes_of<K>; left > 0; --left) {
    UNROLLED for (std::size_t line = 0; line < batch_bytes_of<K>; line += 64) {
      prefetch(in, prefetch_bytes + line);
      // Narrow kernels are too slow for the memory to bind them.
      if (K::lanes > 1) prefetch(streaming ? in : out, output_prefetch_bytes + line);
    }
    run_batch<Blocks<K::lanes>, K::batch>(in, out, step, streaming);
  }
  if (streaming) finish_streaming();
}

// The same, and then ever smaller batches. Only a part of a block is left to the caller.
template <typename K, typename Step>
ALWAYS_INLINE inline void for_each_batch(const Key& key, const std::uint8_t*& in,
                                         std::uint8_t*& out, std::size_t bytes, Step step) {
  if (bytes == block_bytes) return run_batch<OneBlock, 1>(in, out, step);
  if (K::in_hardware && bytes == 2 * block_bytes) return run_batch<OneBlock, 2>(in, out, step);
  if (bytes >= batch_bytes_of<K>) {
    for_each_whole_batch<K>(key, in, out, bytes, step);
    if (bytes % batch_bytes_of<K> == 0) return;
  }
  run_remainder<Blocks<K::lanes>, K::batch / 2>(in, out, bytes, step);
}

// The end of a message, of up to a batch: some whole vectors, and a last one with `last_bytes`.
template <typename K>
struct Tail {
  static constexpr std::size_t vector_bytes = K::lanes * block_bytes;

  ALWAYS_INLINE explicit Tail(std::size_t bytes)
      : whole_bytes((bytes - (bytes > 0)) / vector_bytes * vector_bytes),
        last_bytes(bytes - whole_bytes) {}

  // Calls run.operator()<N>(), where N counts the whole vectors. So all of a tail is in flight at
  // once, after one jump. A caller that knows of a tighter bound gives it in `Vectors`.
  template <int Vectors = K::batch, typename Run>
  ALWAYS_INLINE void unrolled(Run run) const {
    const auto with = [&]<int N>() ALWAYS_INLINE {
      if constexpr (N < Vectors) {
        run.template operator()<N>();
      } else {
        __builtin_unreachable();
      }
    };
    static_assert(Vectors <= 8);
    // clang-format off
    switch (whole_bytes / vector_bytes) {
      case 0: return with.template operator()<0>();
      case 1: return with.template operator()<1>();
      case 2: return with.template operator()<2>();
      case 3: return with.template operator()<3>();
      case 4: return with.template operator()<4>();
      case 5: return with.template operator()<5>();
      case 6: return with.template operator()<6>();
      case 7: return with.template operator()<7>();
      default: __builtin_unreachable();
    }
    // clang-format on
  }

  std::size_t whole_bytes;
  std::size_t last_bytes;
};

// Vector i of the data at `in`.
template <typename V>
ALWAYS_INLINE inline auto vectors_at(const std::uint8_t* in) {
  return [in](int i) ALWAYS_INLINE { return load<V>(in + i * sizeof(V)); };
}

// Adds keystream to the last bytes of a message.
inline void finish_part(OneBlock keystream, const std::uint8_t* in, std::uint8_t* out,
                        std::size_t bytes) {
  store_part(out, keystream ^ load_part<OneBlock>(in, bytes), bytes);
}

}  // namespace
}  // namespace aesbench::native
