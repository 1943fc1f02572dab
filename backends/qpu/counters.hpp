// Performance counters, summed over the chip, under one set of names for the board and the model.
#pragma once

#include <cstdint>
#include <optional>

namespace aesbench::qpu {

struct Counters {
  std::uint64_t idle_clocks = 0;
  std::uint64_t execute_clocks = 0;
  std::uint64_t tmu_stall_clocks = 0;
  std::uint64_t icache_hits = 0;
  std::uint64_t icache_misses = 0;
  std::uint64_t uniform_hits = 0;
  std::uint64_t uniform_misses = 0;
  std::uint64_t tmu_quads = 0;
  std::uint64_t tmu_misses = 0;
  std::uint64_t l2_hits = 0;
  std::uint64_t l2_misses = 0;
  std::uint64_t icache_stall_clocks = 0;
  std::uint64_t uniform_stall_clocks = 0;
  std::uint64_t dma_stall_clocks = 0;
  std::uint64_t sync_stall_clocks = 0;
};

struct CounterInfo {
  const char* name;
  std::uint64_t Counters::*member;
  std::optional<std::uint32_t> source = {};  // V3D's number for it, if the hardware counts it
};

inline constexpr CounterInfo counter_list[] = {
    {"idle_clocks", &Counters::idle_clocks, 13},
    {"execute_clocks", &Counters::execute_clocks, 16},
    {"tmu_stall_clocks", &Counters::tmu_stall_clocks, 17},
    {"icache_hits", &Counters::icache_hits, 20},
    {"icache_misses", &Counters::icache_misses, 21},
    {"uniform_hits", &Counters::uniform_hits, 22},
    {"uniform_misses", &Counters::uniform_misses, 23},
    {"tmu_quads", &Counters::tmu_quads, 24},
    {"tmu_misses", &Counters::tmu_misses, 25},
    {"l2_hits", &Counters::l2_hits, 28},
    {"l2_misses", &Counters::l2_misses, 29},
    {"icache_stall_clocks", &Counters::icache_stall_clocks},
    {"uniform_stall_clocks", &Counters::uniform_stall_clocks},
    {"dma_stall_clocks", &Counters::dma_stall_clocks},
    {"sync_stall_clocks", &Counters::sync_stall_clocks},
};

}  // namespace aesbench::qpu
