// The timing model's parameters. Each is a setting; ../model.md gives its source.
#pragma once

#include <vector>

#include "aesbench/settings.hpp"

namespace aesbench::qpu {

// Raise it when a change to the model moves a figure.
inline constexpr int model_version = 4;

inline constexpr unsigned clocks_per_instruction = 4;

struct Parameters {
  double mhz = 250;
  double tmu_clocks_per_word = 1;
  double tmu_latency_clocks = 36;
  double l2_clocks = 12;
  double memory_clocks = 32;
  double icache_bytes = 4096;
  double tmu_cache_bytes = 4096;
  double uniform_cache_bytes = 1024;
  double l2_bytes = 32768;
  double dma_load_ns = 243;
  double dma_load_vector_ns = 78;
  double dma_store_ns = 157;
  double dma_store_vector_ns = 56;
  double dma_row_ns = 39.4;
  double launch_us = 75.7;
  double register_launch_us = 8;
  double host_us = 138;
  double message_us = 1;
  double compute_mbps = 400;
  double handoff_us = 100;
  double copy_in_mbps = 933;
  double copy_in_words_mbps = 604;
  double copy_out_mbps = 199.6;
  double copy_mbps = 0;
  double lookups_outstanding = 8;
  double runaway_clocks = 250e6;

  // Those of a Pi 2, but for what `board` changes. A setting that was given wins.
  static Parameters from(const Settings& settings);
  static std::vector<Setting> declare();
};

// As in "Raspberry Pi 2".
std::string modelled_board(const Settings& settings);

}  // namespace aesbench::qpu
