#include "cli/recorder.hpp"

#include <fmt/format.h>

#include <utility>

#include "system/interrupt.hpp"
#include "system/noticeboard.hpp"

namespace aesbench {

Recorder::Recorder(std::unique_ptr<Writer> writer, Format format, ResultFile* file,
                   const Progress& progress)
    : writer_(std::move(writer)),
      holds_lines_(format != Format::json),
      file_(file),
      progress_(progress) {
  emit(writer_->opening());
}

void Recorder::record(const Case& what, const ResultRow& row, bool already_saved) {
  progress_.clear();
  const Uninterrupted uninterrupted;
  if (file_ != nullptr && !already_saved) file_->add(row, &what);
  ++rows_;
  emit(writer_->add(row, &what));
  any_ran |= row["status"] == "ok";
  if (row["status"] == "failed") {
    any_failed = true;
    warn(fmt::format("{} failed: {}", what.description(), row["note"]));
  } else if (is_flagged(row, "throttled")) {
    warn(fmt::format("{}: {}", what.description(), row["note"]));
  }
}

void Recorder::complete(const std::function<void()>& work) {
  try {
    work();
    if (file_ != nullptr) file_->finish();
  } catch (const InputError& error) {
    close();
    if (file_ == nullptr) throw;
    throw InputError(fmt::format("{}. {}", error.what(), file_->state()));
  }
  close();
}

void Recorder::close() {
  const Uninterrupted uninterrupted;
  uninterrupted.set_last_words({"", progress_.eraser(), what_is_saved()});
  print(std::exchange(unfinished_line_, "") + writer_->closing());
}

void Recorder::emit(const std::string& text) {
  const Uninterrupted uninterrupted;
  // The progress bar would erase a part of a line, so a table's cells wait for their line's end.
  const std::size_t ready = holds_lines_ ? text.rfind('\n') + 1 : text.size();
  const std::string lines =
      ready > 0 ? std::exchange(unfinished_line_, "") + text.substr(0, ready) : "";
  unfinished_line_ += text.substr(ready);
  uninterrupted.set_last_words(
      {unfinished_line_ + writer_->closing(), progress_.eraser(), what_is_saved()});
  if (noticeboard != nullptr) {
    noticeboard->rows_printed = rows_;
    noticeboard->file_has_new_rows = file_ != nullptr && file_->has_new_rows();
  }
  print(lines);
}

}  // namespace aesbench
