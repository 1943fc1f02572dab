// What x86's and ARM's AES instructions have in common. `Isa` gives round<Inverse>(x, key),
// shift_and_substitute() and inverse_mix_columns().
#pragma once

#include "common/key_schedule.hpp"
#include "native/batches.hpp"

namespace aesbench::native {
namespace {

template <typename Isa>
struct HardwareKernel {
  static constexpr bool in_hardware = true;
  static constexpr int batch = 8;
  static constexpr std::size_t round_key_bytes = block_bytes;

  template <bool Inverse>
  static void expand(Schedule schedule, const std::uint8_t* key) {
    const common::RoundKeys keys =
        common::expand_key({key, key_bytes(schedule)}, [](std::uint32_t word) {
          // With four equal columns, ShiftRows changes nothing.
          const auto columns = OneBlock(as<std::uint32_t>(OneBlock{}) + word);
          return as<std::uint32_t>(Isa::shift_and_substitute(columns))[0];
        });
    const int rounds = keys.rounds;
    for (int round = 0; round <= rounds; ++round) {
      auto block = load<OneBlock>(reinterpret_cast<const std::uint8_t*>(&keys.words[4 * round]));
      if (Inverse && round != 0 && round != rounds) block = Isa::inverse_mix_columns(block);
      store(schedule.keys + (Inverse ? rounds - round : round) * block_bytes, block);
    }
  }

  // The key of a round for vector i. Here every block has the same.
  template <typename V>
  ALWAYS_INLINE static V key(const Schedule& schedule, int round, int /*i*/ = 0) {
    return broadcast<V>(load<OneBlock>(schedule.keys + round * block_bytes));
  }

  template <typename V, int Share>
  ALWAYS_INLINE static V key(const LaneSchedules<Share>& schedules, int round, int i) {
    return load<V>(schedules.keys + (round * batch + i / Share) * sizeof(V));
  }

  template <typename V, int N, int Share>
  ALWAYS_INLINE static V key(const VectorSchedules<N, Share>& schedules, int round, int i) {
    if constexpr (Share == 0) {
      return broadcast<V>(load<OneBlock>(schedules.keys[i] + round * block_bytes));
    } else {
      return gather<V>([&](int lane) ALWAYS_INLINE {
        return schedules.keys[i / Share * lanes_of<V> + lane] + round * block_bytes;
      });
    }
  }

  template <typename V, typename Held>
  ALWAYS_INLINE static V key(const HeldSchedule<Held>& schedule, int round, int /*i*/ = 0) {
    return round < schedule.held
               ? narrowed<V>(schedule.first[round])
               : broadcast<V>(load<OneBlock>(schedule.keys + round * block_bytes));
  }

  template <typename V>
  ALWAYS_INLINE static V last_key(const auto& schedule, int i) {
    if constexpr (requires { schedule.last; }) {
      return narrowed<V>(schedule.last);
    } else {
      return key<V>(schedule, schedule.rounds, i);
    }
  }

  // All rounds but the `Done` first and the last, with keys from `First` on. The branches always go
  // the same way, and cost less than three copies of each mode would. between(0) to between(7)
  // come after the second to ninth rounds.
  template <bool Inverse, int First, int Done, typename V, int N, typename Between>
  ALWAYS_INLINE static void full_rounds(const auto& schedule, V (&x)[N], Between between) {
    const auto run = [&](int from, int to) ALWAYS_INLINE {
      UNROLLED for (int round = from; round < to; ++round) {
        UNROLLED for (int i = 0; i < N; ++i) {
          x[i] = Isa::template round<Inverse>(x[i], key<V>(schedule, First + round, i));
        }
        if (round >= 1 && round <= batch) between(round - 1);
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
