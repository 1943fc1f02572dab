#include "cli/mishap.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "plan/user_files.hpp"
#include "results/result_file.hpp"
#include "system/interrupt.hpp"
#include "system/noticeboard.hpp"
#include "system/process.hpp"

namespace aesbench {
namespace {

// No cell holds a line end.
ResultRow failed_row(const std::string& cause) {
  ResultRow row;
  std::istringstream lines{std::string(noticeboard->row_of_case.text())};
  for (const Column& column : columns()) {
    std::getline(lines, row.cells.emplace_back());
    if (column.name == "note") row.cells.back() = cause;
  }
  return row;
}

// A table cannot be continued without the plan, which only the worker had.
std::unique_ptr<Writer> writer_after(Format format, std::size_t rows_before) {
  if (format == Format::csv) return csv_writer();
  return format == Format::json ? json_writer(rows_before) : nullptr;
}

// So that `report` sees the failure, and --resume goes on past it. Gives the file's state.
std::optional<std::string> save(const ResultRow& row, const SweepOptions& options) {
  if (options.output.empty()) return std::nullopt;
  std::unique_ptr<Writer> writer = writer_after(format_of_file(options.output), 0);
  if (!writer) return std::nullopt;
  ResultFile file(options.output, std::move(writer), ResultFile::Use::real);
  const bool continues = noticeboard->file_has_new_rows;
  if (continues || options.resume) {
    file.take_over([&](const ResultRow& earlier) {
      return identity(earlier) != identity(row) || earlier["label"] != row["label"];
    });
  }
  file.add(row, nullptr);
  file.finish();
  if (continues) return std::nullopt;
  return "; " + file.state();
}

}  // namespace

void post_row_of(const Case& what) {
  const bool is_watched = what.capabilities().can_hang || !paths_of(what.target()).empty();
  if (noticeboard == nullptr || !is_watched) return;
  const ResultRow row = row_of(what, {.verdict = {Status::failed, ""}});
  noticeboard->latest_case.post(what.description());
  noticeboard->row_of_case.post(fmt::to_string(fmt::join(row.cells, "\n")));
}

void end_after(const Mishap& mishap, const SweepOptions& options) {
  std::string what_is_saved(noticeboard->what_is_saved.text());
  std::string to_stdout(noticeboard->to_stdout.text());
  std::fputs(std::string(noticeboard->progress_eraser.text()).c_str(), stderr);
  try {
    if (mishap.worker_is_stuck && !options.output.empty()) FileLock::break_lock_on(options.output);
    if (mishap.culprit == noticeboard->latest_case.text()) {
      const ResultRow row = failed_row(mishap.cause);
      const auto writer = writer_after(parse_format(options.format), noticeboard->rows_printed);
      if (writer) to_stdout.insert(0, writer->add(row, nullptr));
      what_is_saved = save(row, options).value_or(what_is_saved);
    }
  } catch (const InputError& error) {
    warn(error.what());
  }
  warn(fmt::format("{} {}{}", mishap.culprit, mishap.cause, what_is_saved));
  std::fputs(run_was_ended, stderr);
  exit_at_once(status_failed, to_stdout);
}

}  // namespace aesbench
