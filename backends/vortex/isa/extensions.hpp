// An instruction beyond the base set is one entry: its encoding, its latency and its meaning.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "vortex/bits.hpp"
#include "vortex/isa/instruction.hpp"

namespace aesbench::vortex {

// One thread's. What the instruction's format lacks is 0.
struct Operands {
  std::uint32_t rs1;
  std::uint32_t rs2;
  std::uint32_t rs3;
  std::uint32_t immediate;
};

// A whole warp's: each register has a value for each thread.
struct WarpOperands {
  std::uint32_t threads;  // a bit for each that is on
  std::uint32_t* rd;
  const std::uint32_t* rs1;
  const std::uint32_t* rs2;
  const std::uint32_t* rs3;
  std::uint32_t immediate;
};

// Made from a lambda that takes Operands and returns the value of rd.
class Meaning {
 public:
  template <typename Lambda>
  constexpr Meaning(Lambda) : run_(&run_each_thread<Lambda>) {}

  void run(const WarpOperands& warp) const { run_(warp); }

 private:
  // The loop is compiled for each lambda, which spares the host a call for each thread.
  template <typename Lambda>
  static void run_each_thread(const WarpOperands& warp) {
    for_each_thread(warp.threads, [warp](unsigned i) {
      const Operands operands{warp.rs1[i], warp.rs2[i], warp.rs3[i], warp.immediate};
      warp.rd[i] = static_cast<std::uint32_t>(Lambda()(operands));
    });
  }

  void (*run_)(const WarpOperands&);
};

// Cycles from an instruction's issue to the issue of one that needs its result: a number, or the
// member of Config that a setting fills.
class Latency {
 public:
  constexpr Latency(unsigned cycles) : cycles_(cycles) {}
  constexpr Latency(unsigned Config::*setting) : setting_(setting) {}

  unsigned on(const Config& config) const {
    return setting_ != nullptr ? config.*setting_ : cycles_;
  }

 private:
  unsigned cycles_ = 0;
  unsigned Config::*setting_ = nullptr;
};

// Its unit is pipelined, and has a copy for each thread of a warp.
struct Extension {
  std::string_view name;
  std::uint32_t word;  // with every operand zero
  Format format;
  IsaSet sets;
  Latency latency;
  Meaning meaning;
};

std::span<const Extension> extensions();

}  // namespace aesbench::vortex
