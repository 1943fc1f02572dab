// A burst in flight: the launches that it still needs, and the tags that they add up.
#pragma once

#include <memory>

#include "vortex/bursts/key_table.hpp"
#include "vortex/bursts/launch.hpp"
#include "vortex/bursts/launch_plan.hpp"

namespace aesbench::vortex {

// A longer burst is taken in sections, so that the host's lists stay small.
inline constexpr std::size_t messages_in_a_launch = 16384;

// It has one launch at a time: prepare(), then launch().run(), then collect().
class Job {
 public:
  Job(const LaunchSetup& setup, const KeyTable& keys, const Burst& burst);

  bool is_prepared() const { return launch_ != nullptr; }
  // Whether all its output is written, but for that of a launch that is prepared.
  bool needs_no_other_launch() const;

  // Throws Unsupported for a message that is past a limit.
  void prepare();
  Launch& launch() { return *launch_; }
  // Writes the launch's output, and any tags and verdicts that it completes. Returns the bytes that
  // crossed the link.
  std::size_t collect();

 private:
  void begin_section();
  void settle_tags() const;

  const LaunchSetup& setup_;
  const KeyTable& keys_;
  Burst burst_;
  std::size_t section_start_ = 0;
  std::size_t section_end_ = 0;
  std::vector<Block> tags_;  // of the section's messages
  LaunchPlan plan_;          // likewise
  std::unique_ptr<Launch> launch_;
};

}  // namespace aesbench::vortex
