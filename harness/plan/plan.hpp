#pragma once

#include <string>
#include <vector>

#include "plan/series.hpp"

namespace aesbench {

// The options that multiply into cases, as the user typed them.
struct PlanOptions {
  std::vector<std::string> backends = {"all"};
  std::vector<std::string> sizes = {"16..2^27"};
  std::vector<std::string> ciphers = {"aes-128-ecb"};
  std::vector<std::string> directions = {"encrypt"};
  std::vector<std::string> threads = {"1"};
  std::vector<std::string> settings = {};
  std::string shard = "1/1";
};

struct Case {
  const Series* series = nullptr;
  Cipher cipher;
  Direction direction = Direction::encrypt;
  std::uint64_t bytes = 0;

  // ECB and CBC round up to a block.
  std::size_t message_bytes() const;
  bool same_line(const Case& other) const {
    return cipher == other.cipher && direction == other.direction && bytes == other.bytes;
  }
};

// Cases point into the series, and those into the targets, so a plan stays where it was made.
struct Plan {
  // Throws InputError, before any work.
  Plan(const Backends& backends, const PlanOptions& options, std::uint64_t memory_bytes);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  std::vector<ProbedTarget> targets;
  std::vector<Series> series;
  std::vector<Case> cases;  // by cipher, direction, size, then series
};

std::vector<Cipher> parse_ciphers(const std::vector<std::string>& options);
std::vector<Direction> parse_directions(const std::vector<std::string>& options);

// Selects and probes. Refuses a setting for a backend that was not selected.
std::vector<ProbedTarget> resolve_targets(const Backends& backends,
                                          const std::vector<std::string>& options,
                                          const Assignments& assignments);

}  // namespace aesbench
