// Everything that belongs to one QPU.
#pragma once

#include <array>
#include <cstdint>

#include "qpu/emulator/alu.hpp"
#include "qpu/emulator/step.hpp"
#include "qpu/emulator/timing.hpp"
#include "qpu/emulator/vpm.hpp"

namespace aesbench::qpu {

// Lookups that a QPU has made of one TMU and not yet collected.
struct TmuQueue {
  // Broadcom promises 8, but results get mixed up beyond 4.
  static constexpr unsigned depth = 4;

  std::array<Vector, depth> results;
  std::array<Clock, depth> ready;
  unsigned requested = 0;
  unsigned collected = 0;
};

struct Qpu {
  enum class Status { running, awaiting_mutex, awaiting_semaphore, ended };
  enum Flag { zero, negative, carry };

  unsigned number = 0;
  Status status = Status::running;
  Clock time = 0;
  std::uint64_t executed = 0;
  std::uint32_t pc = 0;  // in instructions, from the start of the code's allocation
  std::uint32_t fetched_line = ~0U;

  unsigned countdown = 0;  // instructions until a branch or the end takes effect
  std::uint32_t target = 0;
  bool ending = false;

  std::uint64_t last_file_writes = 0;
  std::uint8_t last_accumulator_writes = 0;
  // The value that `executed` must reach before each of these may be used.
  std::uint64_t uniforms_usable = 0, tmus_usable = 0, vpm_readable = 0;

  std::array<Vector, cell::count> cells;
  std::array<Vector, 3> flags;  // all ones in the lanes where the flag is set
  std::array<bool, 3> flag_known{};

  BusAddress next_uniform = 0;
  bool swaps_tmus = false;
  std::array<TmuQueue, 2> tmus;
  Vpm::Port vpm;
  std::array<Clock, 2> dma_done{};  // load, store

  void stall_until(Clock moment, std::uint64_t& counter) {
    if (moment <= time) return;
    counter += moment - time;
    time = moment;
  }
};

}  // namespace aesbench::qpu
