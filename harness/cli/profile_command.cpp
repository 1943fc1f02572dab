#include "cli/mishap.hpp"
#include "cli/screen_command.hpp"
#include "profile/run.hpp"
#include "profile/screen.hpp"

namespace aesbench {

int profile_command(const Backends& backends, const SweepOptions& options) {
  profile::Findings findings{profile::this_machine()};
  const profile::Profile planned(backends, options.plan);
  const auto screen = [&](bool markdown) {
    return findings.lines.empty() ? "" : profile::screen_of(findings, markdown);
  };
  const auto work = [&](const Progress& progress, Recorder& recorder) {
    const profile::Listener listener{
        [&](std::size_t done, const Case& what) { progress.show(done, what.description()); },
        post_row_of, [&](const ResultRow& row, const Case& what) { recorder.record(what, row); }};
    planned.run(Clock(), listener, findings);
  };
  return run_screen_command(
      {profile::count_steps(findings.machine), planned.reasons_for_absence(), screen, work},
      options);
}

}  // namespace aesbench
