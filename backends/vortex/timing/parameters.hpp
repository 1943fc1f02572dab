// The fixed parameters of the timing model. backends/vortex/model.md gives their sources.
#pragma once

#include <limits>

#include "vortex/config.hpp"

namespace aesbench::vortex {

// Raise it with any change that moves a cycle count.
inline constexpr int model_version = 3;

inline constexpr Cycle never = std::numeric_limits<Cycle>::max();

inline constexpr unsigned fetch_cycles = 5;    // from the scheduler's choice to decode
inline constexpr unsigned resolve_cycles = 3;  // from a branch's issue to the warp's next fetch
inline constexpr unsigned instruction_buffer_entries = 3;

// From an instruction's issue to the issue of one that needs its result.
inline constexpr unsigned alu_latency = 4;
inline constexpr unsigned multiply_latency = 8;
inline constexpr unsigned divide_latency = 38;
inline constexpr unsigned shared_latency = 8;
inline constexpr unsigned dcache_latency = 11;

inline constexpr unsigned divide_interval = 34;
inline constexpr unsigned result_buffer_cycles = 3;  // how long a result may wait for write-back

inline constexpr unsigned address_cycles = 2;  // from issue to the first memory request
inline constexpr unsigned load_store_queue_entries = 3;
inline constexpr unsigned lane_queue_entries = 2;  // for each thread, on the way to the data cache
inline constexpr unsigned loads_in_flight = 8;

inline constexpr unsigned line_bytes = 64;
inline constexpr unsigned bank_queue_entries = 4;
inline constexpr unsigned mshr_entries = 8;

inline constexpr unsigned arbiter_entries = 4;  // for each core
inline constexpr unsigned arbiter_cycles = 2;
inline constexpr unsigned return_cycles = 3;          // from DRAM's answer to the fill
inline constexpr unsigned dram_reads_in_flight = 16;  // for each line that a cycle carries
inline constexpr unsigned dram_pause_interval = 16;

}  // namespace aesbench::vortex
