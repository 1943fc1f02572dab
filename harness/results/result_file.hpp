#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aesbench/new_file.hpp"
#include "results/writer.hpp"
#include "system/file_lock.hpp"
#include "system/files.hpp"

namespace aesbench {

// Of --format.
Format parse_format(const std::string& name);

// By extension. Throws InputError for an unknown one.
Format format_of_file(const std::string& name);
std::unique_ptr<Writer> make_writer(Format format, const Plan& plan, Unit unit = Unit::bytes);

// The rows of an earlier run, if there is such a file.
void read_earlier_rows(const std::string& name, const VisitRow& visit);

// A file that is a whole document after each row. An earlier file of its name stands until the
// first row, and is then kept as NAME.previous.
class ResultFile {
 public:
  // A trial adds no row, so it may go on beside a real run.
  enum class Use { real, trial };

  // Throws InputError at once if the file cannot be written, or another run is writing it.
  ResultFile(std::string name, std::unique_ptr<Writer> writer, Use use);

  // Before add(): begins the file with those rows of the earlier one that `keep` accepts. If it
  // accepts all that have figures, no copy of the earlier file is needed.
  void take_over(const std::function<bool(const ResultRow&)>& keep);

  // `what` is as for a Writer.
  void add(const ResultRow& row, const Case* what);
  void finish();

  bool has_new_rows() const { return !draft_; }
  bool moved_earlier_file() const { return !earlier_copy_.empty(); }

  // What to tell the user if the run ends here.
  std::string state() const;

 private:
  void write_to_draft(const std::string& text);
  void replace_earlier_file(const std::string& text);
  void append(const std::string& text);

  std::string name_;
  std::unique_ptr<Writer> writer_;
  std::optional<FileLock> lock_;
  std::optional<NewFile> draft_;
  std::optional<GrowingFile> file_;  // once the draft has taken its name
  std::string earlier_copy_;
  bool keeps_all_ = false;
  std::uint64_t rows_end_ = 0;
  std::string closing_;
};

}  // namespace aesbench
