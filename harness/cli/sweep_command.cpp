#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/text.hpp"
#include "cli/commands.hpp"
#include "cli/mishap.hpp"
#include "cli/recorder.hpp"
#include "measure/screen.hpp"
#include "measure/sweep.hpp"
#include "results/result_file.hpp"
#include "results/resume.hpp"
#include "results/summary.hpp"
#include "system/supervisor.hpp"

namespace aesbench {
namespace {

int dry_run(const Plan& plan, const Resumption& earlier) {
  for (std::size_t i = 0; i < plan.cases.size(); ++i) {
    if (earlier.row_of_case(i) != nullptr) continue;
    const Status status = screen(plan.cases[i]).status;
    print(plan.cases[i].description() +
          (status == Status::ok ? "" : " (" + to_string(status) + ")") + "\n");
  }
  return closing_status(plan.targets, false, true);
}

using Record = std::function<void(const Case&, const ResultRow&, bool already_saved)>;

void run_plan(const Plan& plan, const Resumption& earlier, Bench& bench, const Progress& progress,
              const Record& record) {
  const SweepListener listener{
      [&](const Case& what) { progress.show(&what - plan.cases.data(), what.description()); },
      post_row_of,
      [&](const Case& what, const Outcome& outcome) {
        record(what, row_of(what, outcome), false);
      }};
  for (std::size_t first = 0; first < plan.cases.size();) {
    std::size_t end = first;
    while (end < plan.cases.size() && earlier.row_of_case(end) == nullptr) ++end;
    run_sweep(std::span(plan.cases).subspan(first, end - first), bench, listener);
    if (end < plan.cases.size()) record(plan.cases[end], *earlier.row_of_case(end), true);
    first = end + 1;
  }
}

void say_what_to_expect(const Plan& plan, const Resumption& earlier, const std::string& shard) {
  if (plan.cases.empty()) {
    warn(
        fmt::format("shard {} is empty, because this sweep cannot be split into so many parts; use "
                    "fewer shards",
                    shard));
  }
  if (plan.depth_has_no_effect) {
    warn("no backend that can run here keeps bursts in flight, so each runs once, at depth 1");
  }
  if (!earlier.changes().empty()) {
    warn(fmt::format("some cases run again, since these have changed: {}",
                     fmt::join(earlier.changes(), ", ")));
  }
}

}  // namespace

int closing_status(const std::vector<ProbedTarget>& targets, bool any_failed, bool any_ran) {
  const auto unmet = unmet_requests(targets);
  for (const std::string& reason : unmet) warn(reason);
  for (const ProbedTarget& probed : targets) any_failed |= probed.verdict.status == Status::failed;
  if (any_failed) return status_failed;
  if (!any_ran && unmet.empty()) warn("no case could run; `aesbench list all` shows what can");
  return any_ran && unmet.empty() ? status_ok : status_unavailable;
}

int sweep_command(const Backends& backends, SweepOptions options) {
  const Format format = parse_format(options.format);
  const auto unit =
      static_cast<Unit>(find_name("unit", options.unit, {"bytes", "bits", "messages", "cycles"}));
  if (options.in_place) options.plan.settings.emplace_back("message.in_place=on");
  if (options.resume && options.output.empty()) {
    throw InputError("--resume needs --output, the file to continue");
  }
  // First, so that the threads which a driver starts in its probe are pinned too.
  const Clock clock;
  Bench bench(options.measure, clock);
  const Plan plan(backends, options.plan, bench.memory_bytes(), options.measure.seed,
                  bench.chosen_cpus());
  Resumption earlier(plan, options.measure.exact,
                     options.time_limit.value_or(default_time_limit_seconds));
  std::optional<ResultFile> file;
  if (!options.output.empty()) {
    file.emplace(options.output, make_writer(format_of_file(options.output), plan, unit),
                 options.dry_run ? ResultFile::Use::trial : ResultFile::Use::real);
    if (options.resume) file->take_over([&](const ResultRow& row) { return earlier.keep(row); });
  }
  say_what_to_expect(plan, earlier, options.plan.shard);
  if (options.dry_run) return dry_run(plan, earlier);

  const Progress progress(plan.cases.size());
  Recorder recorder(make_writer(format, plan, unit), format, file ? &*file : nullptr, progress);
  ranking::Summary summary;
  const Record record = [&](const Case& what, const ResultRow& row, bool already_saved) {
    recorder.record(what, row, already_saved);
    // Without a terminal, only a table is followed by a verdict, and only by the choice of a
    // cipher.
    if (progress.on_terminal() || format == Format::table) summary.add(row, what);
  };
  recorder.complete([&] { run_plan(plan, earlier, bench, progress, record); });
  if (file && file->moved_earlier_file()) {
    warn(file->state() + (options.resume ? "" : "; to add to a file instead, give --resume"));
  }
  const int status =
      closing_status(plan.targets, recorder.any_failed, recorder.any_ran || plan.cases.empty());
  for (const std::string& line : summary.lines(plan, !progress.on_terminal())) warn(line);
  return status;
}

}  // namespace aesbench
