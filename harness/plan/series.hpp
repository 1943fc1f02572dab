#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/selection.hpp"

namespace aesbench {

enum class Status { ok, unsupported, unavailable, failed };

struct Verdict {
  Status status = Status::ok;
  std::string note;
};

std::string to_string(Status status);

// What the exception being handled means for a case.
Verdict verdict_on_exception();

// A target, and what its probe found.
struct ProbedTarget : SelectedTarget {
  Device device;
  Verdict verdict;
  std::map<std::string, std::string> shown_paths = {};  // by the paths that were given

  std::string name() const;         // with the kernel that really runs
  std::string description() const;  // and with its settings
  std::vector<std::string> setting_pairs() const;
  // Else it finishes each burst in the call, so it runs once, and is the baseline for every depth.
  bool takes_depth() const {
    return target.backend->capabilities().overlaps && !device.finishes_in_the_call;
  }
  std::string with_paths_shortened(std::string text) const;
};

// Drops repeats, such as `auto` beside the kernel that it picks. Lets InputError through.
std::vector<ProbedTarget> probe_targets(const std::vector<SelectedTarget>& selected);

// Why each backend or kernel that was asked for by name is unavailable.
std::vector<std::string> unmet_requests(const std::vector<ProbedTarget>& targets);

inline constexpr unsigned max_depth = 1024;

// One column of the table.
struct Series {
  const ProbedTarget* probed = nullptr;
  Settings message;
  unsigned threads = 1;
  std::string cpus = {};         // that its threads may run on, as "0,2-3"
  std::string device_name = {};  // of a CPU with unlike cores, it names the kinds among those
  unsigned depth = 1;            // bursts in flight
  std::string label = {};        // the user's name for the run

  bool in_place() const { return message.text("in_place") == "on"; }
  bool rekeys() const { return message.text("key_setup") == "inside"; }
  std::optional<std::size_t> nonce_bytes() const;  // if given; else each cipher has its usual one
  std::size_t tag_bytes() const { return static_cast<std::size_t>(message.integer("tag")); }
  std::vector<std::string> setting_pairs() const;
};

}  // namespace aesbench
