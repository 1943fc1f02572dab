// When each register is free again, and the one write-back port that frees them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "vortex/isa/instruction.hpp"
#include "vortex/timing/parameters.hpp"

namespace aesbench::vortex {

class Scoreboard {
 public:
  explicit Scoreboard(unsigned warps) : free_at_(warps) {}

  bool ready(unsigned warp, const Instruction& instruction, Cycle now) const {
    const auto& free_at = free_at_[warp];
    return std::max({free_at[instruction.rd], free_at[instruction.rs1], free_at[instruction.rs2],
                     free_at[instruction.rs3]}) <= now;
  }

  void hold(unsigned warp, unsigned rd, Cycle until) {
    if (rd != 0) free_at_[warp][rd] = until;
  }

  // Books the port for a result due in `latency` cycles. Returns when that result can be used, or
  // `never` if the port is so busy that the unit must stall.
  Cycle book_write_back(Cycle now, unsigned latency) {
    // No result is due 63 cycles ahead, so the longest shift clears all.
    booked_ >>= std::min<Cycle>(now - booked_from_, 63);
    booked_from_ = now;
    const auto wait = static_cast<unsigned>(std::countr_one(booked_ >> latency));
    if (wait > result_buffer_cycles) return never;
    booked_ |= std::uint64_t{1} << (latency + wait);
    return now + latency + wait;
  }

 private:
  std::vector<std::array<Cycle, 32>> free_at_;
  std::uint64_t booked_ = 0;  // bit i is cycle booked_from_ + i
  Cycle booked_from_ = 0;
};

}  // namespace aesbench::vortex
