// The device, how the modelled host reaches it, and what work on it costs.
#pragma once

#include "aesbench/backend.hpp"
#include "vortex/config.hpp"
#include "vortex/timing/statistics.hpp"

namespace aesbench::vortex {

// What the driver has done.
struct Bill {
  Statistics statistics;
  std::size_t launches = 0;
  std::size_t copied_bytes = 0;
  std::size_t tasks = 0;  // of bursts: cut, sorted and laid out by the host
};

struct Platform {
  Config config;
  double clock_hz = 0;
  std::size_t launch_bytes = 0;
  double launch_seconds = 0;
  double link_bytes_per_second = 0;
  double task_seconds = 0;
  double call_seconds = 0;
  bool hybrid_key_expansion = false;
  bool hash_by_table = false;

  double transfer_seconds(std::size_t bytes) const {
    return static_cast<double>(bytes) / link_bytes_per_second;
  }
  // Its `seconds` are those of work that overlaps no other.
  Cost cost_of(const Bill& bill) const;
};

std::vector<Setting> declared_settings();

// Throws InputError for settings that do not fit.
Platform platform_of(const Settings& settings);

}  // namespace aesbench::vortex
