#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "api/text.hpp"
#include "cli/commands.hpp"
#include "cli/mishap.hpp"
#include "cli/progress.hpp"
#include "measure/screen.hpp"
#include "measure/sweep.hpp"
#include "results/result_file.hpp"
#include "results/resume.hpp"
#include "results/summary.hpp"
#include "system/interrupt.hpp"
#include "system/noticeboard.hpp"

namespace aesbench {
namespace {

bool was_throttled(const ResultRow& row) {
  const auto counters = pairs_of(row["counters"]);
  const auto found = counters.find("throttled");
  return found != counters.end() && found->second != "0";
}

// Sends rows to stdout and the file, and keeps both ready for an interrupt.
class Recorder {
 public:
  Recorder(const Plan& plan, Format format, Unit unit, ResultFile* file)
      : progress_(plan.cases.size()),
        writer_(make_writer(format, plan, unit)),
        holds_lines_(format != Format::json),
        prints_table_(format == Format::table),
        file_(file) {
    emit(writer_->opening());
  }

  void starting(const Case& what) const { progress_.show(done_, what.description()); }

  void record(const Case& what, const ResultRow& row, bool already_saved) {
    progress_.clear();
    const Uninterrupted uninterrupted;
    if (file_ != nullptr && !already_saved) file_->add(row, &what);
    ++done_;
    emit(writer_->add(row, &what));
    if (progress_.on_terminal() || prints_table_) summary_.add(row, what);
    any_ran |= row["status"] == "ok";
    if (row["status"] == "failed") {
      any_failed = true;
      warn(fmt::format("{} failed: {}", what.description(), row["note"]));
    } else if (was_throttled(row)) {
      warn(fmt::format("{}: {}", what.description(), row["note"]));
    }
  }

  void close() {
    const Uninterrupted uninterrupted;
    uninterrupted.set_last_words({"", progress_.eraser(), what_is_saved()});
    print(std::exchange(unfinished_line_, "") + writer_->closing());
  }

  // Without a terminal, only a table is followed by a verdict, and only by the choice of a cipher.
  void give_verdict(const Plan& plan) const {
    for (const std::string& line : summary_.lines(plan, !progress_.on_terminal())) warn(line);
  }

  bool any_ran = false;
  bool any_failed = false;

 private:
  std::string what_is_saved() const { return file_ != nullptr ? "; " + file_->state() : ""; }

  void emit(const std::string& text) {
    const Uninterrupted uninterrupted;
    // The progress bar would erase a part of a line, so a table's cells wait for their line's end.
    const std::size_t ready = holds_lines_ ? text.rfind('\n') + 1 : text.size();
    const std::string lines =
        ready > 0 ? std::exchange(unfinished_line_, "") + text.substr(0, ready) : "";
    unfinished_line_ += text.substr(ready);
    uninterrupted.set_last_words(
        {unfinished_line_ + writer_->closing(), progress_.eraser(), what_is_saved()});
    if (noticeboard != nullptr) {
      noticeboard->rows_printed = done_;
      noticeboard->file_has_new_rows = file_ != nullptr && file_->has_new_rows();
    }
    print(lines);
  }

  Progress progress_;
  ranking::Summary summary_;
  std::unique_ptr<Writer> writer_;
  bool holds_lines_;
  bool prints_table_;
  ResultFile* file_;
  std::string unfinished_line_;
  std::size_t done_ = 0;
};

int dry_run(const Plan& plan, const Resumption& earlier) {
  for (std::size_t i = 0; i < plan.cases.size(); ++i) {
    if (earlier.row_of_case(i) != nullptr) continue;
    const Status status = screen(plan.cases[i]).status;
    print(plan.cases[i].description() +
          (status == Status::ok ? "" : " (" + to_string(status) + ")") + "\n");
  }
  return closing_status(plan.targets, false, true);
}

void run_plan(const Plan& plan, const Resumption& earlier, Bench& bench, Recorder& recorder) {
  const SweepListener listener{[&](const Case& what) { recorder.starting(what); }, post_row_of,
                               [&](const Case& what, const Outcome& outcome) {
                                 recorder.record(what, row_of(what, outcome), false);
                               }};
  for (std::size_t first = 0; first < plan.cases.size();) {
    std::size_t end = first;
    while (end < plan.cases.size() && earlier.row_of_case(end) == nullptr) ++end;
    run_sweep(std::span(plan.cases).subspan(first, end - first), bench, listener);
    if (end < plan.cases.size()) recorder.record(plan.cases[end], *earlier.row_of_case(end), true);
    first = end + 1;
  }
}

void say_what_to_expect(const Plan& plan, const Resumption& earlier, const std::string& shard) {
  if (plan.cases.empty()) {
    warn(fmt::format("shard {} is empty: the plan has fewer lines than there are shards", shard));
  }
  if (plan.depth_has_no_effect) {
    warn("no backend of this sweep keeps bursts in flight, so each runs once, at depth 1");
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
  if (!any_ran && unmet.empty()) warn("no case could run; `aesbench list` shows what can");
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

  Recorder recorder(plan, format, unit, file ? &*file : nullptr);
  try {
    run_plan(plan, earlier, bench, recorder);
    if (file) file->finish();
  } catch (const InputError& error) {
    recorder.close();
    throw InputError(file ? fmt::format("{}. {}", error.what(), file->state()) : error.what());
  }
  recorder.close();
  if (file && file->moved_earlier_file()) {
    warn(file->state() + (options.resume ? "" : "; --resume would have added to it"));
  }
  const int status =
      closing_status(plan.targets, recorder.any_failed, recorder.any_ran || plan.cases.empty());
  recorder.give_verdict(plan);
  return status;
}

}  // namespace aesbench
