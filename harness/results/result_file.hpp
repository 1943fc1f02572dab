#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "results/writer.hpp"
#include "system/files.hpp"

namespace aesbench {

// By extension. Throws InputError for an unknown one.
Format format_of_file(const std::string& name);
std::unique_ptr<Writer> make_writer(Format format, const Plan& plan);

// The rows of an earlier run, or none if there is no such file.
std::vector<Row> read_earlier_rows(const std::string& name);

// A file that is a whole document after each row. An earlier file of its name stands until the
// first row, and is then kept as NAME.previous until a run with figures finishes.
class ResultFile {
 public:
  // Throws InputError at once if the file cannot be written. It will begin with `kept_rows`; if
  // those are all that the earlier file holds, no copy of it is needed.
  ResultFile(std::string name, std::unique_ptr<Writer> writer, const std::vector<Row>& kept_rows,
             bool keeps_all);
  ResultFile(const ResultFile&) = delete;
  ResultFile& operator=(const ResultFile&) = delete;
  ~ResultFile();

  void add(const Row& row, const Case& what);
  void finish();

  // What to tell the user if the run ends here.
  std::string state() const;

 private:
  void replace_earlier_file(const std::string& text);
  void append(const std::string& text);

  std::string name_;
  std::unique_ptr<Writer> writer_;
  std::optional<NewFile> draft_;
  std::string earlier_copy_;
  bool keeps_all_;
  bool has_figures_ = false;
  int descriptor_ = -1;
  std::uint64_t rows_end_ = 0;
  std::string closing_;
};

}  // namespace aesbench
