// A user's code can hang, or end its process with any status, and nothing inside that process can
// prevent it. A device's driver can hang too. So a command that runs either forks: the child works,
// and the parent supervises.
#pragma once

#include <optional>
#include <string>

namespace aesbench {

inline constexpr double default_time_limit_seconds = 30;

struct Mishap {
  std::string culprit;
  std::string cause;  // continues the sentence that the culprit begins
  bool worker_is_stuck =
      false;  // in a call that Linux never leaves, so that it keeps its files open
};

// In the worker it returns nothing, at once. The supervisor exits as the worker does, unless that
// crashes, quits early, or passes the time limit: then it returns what happened.
std::optional<Mishap> fork_worker(std::optional<double> time_limit_seconds);

// The limit that a hang was judged by, if `cause` tells of one.
std::optional<double> time_limit_in(const std::string& cause);

// Tells the supervisor, if there is one, that the worker is about to end of its own accord.
void finish_work();

}  // namespace aesbench
