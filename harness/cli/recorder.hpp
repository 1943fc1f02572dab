#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cli/progress.hpp"
#include "results/result_file.hpp"

namespace aesbench {

// Sends rows to stdout and the file, and keeps both ready for an interrupt.
class Recorder {
 public:
  // `writer` is for stdout, in that format. `file` may be null.
  Recorder(std::unique_ptr<Writer> writer, Format format, ResultFile* file,
           const Progress& progress);

  void record(const Case& what, const ResultRow& row, bool already_saved = false);

  // Runs the work, which records its rows, and completes both outputs even if the file fails.
  void complete(const std::function<void()>& work);

  bool any_ran = false;
  bool any_failed = false;

 private:
  std::string what_is_saved() const { return file_ != nullptr ? "; " + file_->state() : ""; }
  void emit(const std::string& text);
  void close();

  std::unique_ptr<Writer> writer_;
  bool holds_lines_;
  ResultFile* file_;
  const Progress& progress_;
  std::string unfinished_line_;
  std::size_t rows_ = 0;
};

}  // namespace aesbench
