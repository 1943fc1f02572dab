// What `capacity` has found so far.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capacity/trials.hpp"

namespace aesbench::capacity {

struct Candidate {
  std::string name;  // the backend, and whatever else tells it from the others
  Answer answer;
  Trials* library = nullptr;
  const Trial* trial = nullptr;  // the run that the answer rests on

  bool can_be_deployed() const { return trial->what.target().backend->info().can_be_deployed; }
};

struct Findings {
  const Case* need = nullptr;
  std::optional<double> p99;
  std::vector<Candidate> candidates = {};  // the best first
  std::vector<std::string> left_out = {};  // each with its reason
  bool is_complete = false;

  // The best that meets the need and can be deployed, or null.
  const Candidate* recommended() const {
    for (const Candidate& each : candidates) {
      if (each.answer.meets && each.can_be_deployed()) return &each;
    }
    return nullptr;
  }
};

}  // namespace aesbench::capacity
