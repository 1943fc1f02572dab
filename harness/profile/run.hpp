// A profile is a fixed list of small sweeps. The later ones depend on what the first have found.
#pragma once

#include <functional>

#include "measure/clock.hpp"
#include "plan/real_hardware.hpp"
#include "profile/findings.hpp"

namespace aesbench::profile {

Machine this_machine();

struct Listener {
  std::function<void(std::size_t done, const Case&)> starting;
  std::function<void(const Case&)> stepping;
  // The findings hold the row already.
  std::function<void(const ResultRow&, const Case&)> finished;
};

// What `done` counts up to.
std::size_t count_steps(const Machine& machine);

class Profile {
 public:
  // The options may give backends, settings and a label. Throws InputError, before any work.
  Profile(const Backends& backends, const PlanOptions& options);

  // Why any backend that the user named cannot take part.
  const std::vector<std::string>& reasons_for_absence() const {
    return choice_.reasons_for_absence;
  }

  void run(const Clock& clock, const Listener& listener, Findings& findings) const;

 private:
  const Backends& backends_;
  HardwareChoice choice_;
};

}  // namespace aesbench::profile
