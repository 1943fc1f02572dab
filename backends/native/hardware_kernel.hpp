// What x86's and ARM's AES instructions have in common. `Isa` gives round<Inverse>(x, key),
// sub_word() and inverse_mix_columns().
#pragma once

#include "common/key_schedule.hpp"
#include "native/vector.hpp"

namespace aesbench::native {
namespace {

template <typename Isa>
struct HardwareKernel {
  static constexpr bool in_hardware = true;
  static constexpr int batch = 8;

  template <bool Inverse>
  static void expand(Schedule& schedule, const std::uint8_t* key, int key_bytes) {
    const common::RoundKeys keys =
        common::expand_key({key, static_cast<std::size_t>(key_bytes)},
                           [](std::uint32_t word) { return Isa::sub_word(word); });
    const int rounds = schedule.rounds = keys.rounds;
    for (int round = 0; round <= rounds; ++round) {
      auto block = load<OneBlock>(reinterpret_cast<const std::uint8_t*>(&keys.words[4 * round]));
      if (Inverse && round != 0 && round != rounds) block = Isa::inverse_mix_columns(block);
      store(schedule.keys + (Inverse ? rounds - round : round) * block_bytes, block);
    }
  }

  template <typename V>
  ALWAYS_INLINE static V key(const Schedule& schedule, int round) {
    return broadcast<V>(load<OneBlock>(schedule.keys + round * block_bytes));
  }

  // All rounds but the `Done` first and the last, with keys from `First` on. The branches always go
  // the same way, and cost less than three copies of each mode would.
  template <bool Inverse, int First, int Done, typename V, int N>
  ALWAYS_INLINE static void full_rounds(const Schedule& schedule, V (&x)[N]) {
    const auto run = [&](int from, int to) ALWAYS_INLINE {
      UNROLLED for (int round = from; round < to; ++round) {
        const V round_key = key<V>(schedule, First + round);
        UNROLLED for (int i = 0; i < N; ++i) x[i] = Isa::template round<Inverse>(x[i], round_key);
      }
    };
    run(Done, 9);
    if (schedule.rounds == 10) return;
    run(9, 11);
    if (schedule.rounds == 12) return;
    run(11, 13);
  }
};

}  // namespace
}  // namespace aesbench::native
