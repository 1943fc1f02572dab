#include "capacity/run.hpp"
#include "capacity/screen.hpp"
#include "cli/mishap.hpp"
#include "cli/screen_command.hpp"

namespace aesbench {

int capacity_command(const Backends& backends, const SweepOptions& options) {
  // First, so that the threads which a driver starts in its probe are pinned too.
  const Pinned pinned(parse_cpu_list(options.measure.cpus));
  const Clock clock;
  capacity::Study study(backends, options.plan, options.measure, options.p99, clock);
  const auto screen = [&](bool markdown) {
    return capacity::screen_of(study.findings(), markdown);
  };
  const auto work = [&](const Progress& progress, Recorder& recorder) {
    const auto stepping = [&](std::size_t done, const Case& what) {
      progress.show(done, what.description());
      post_row_of(what);
    };
    study.run(
        {stepping, [&](const ResultRow& row, const Case& what) { recorder.record(what, row); }});
  };
  return run_screen_command({study.steps(), study.reasons_for_absence(), screen, work}, options);
}

}  // namespace aesbench
