// The command's sweep, for C++ programs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aesbench/backend.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

// The options that multiply into cases, as they are typed on the command line. An empty list has
// the command's default.
struct PlanOptions {
  std::vector<std::string> backends = {};
  std::vector<std::string> sizes = {};
  std::vector<std::string> workloads = {};
  std::vector<std::string> bursts = {};
  std::vector<std::string> keys = {};
  std::vector<std::string> messages = {};
  std::vector<std::string> ciphers = {};
  std::vector<std::string> directions = {};
  std::vector<std::string> threads = {};
  std::vector<std::string> settings = {};
  std::string shard = "1/1";
  std::vector<std::string> depths = {};
  std::vector<std::string> rates = {};
  std::string arrivals = {};
  std::string label = {};
};

struct MeasureOptions {
  int repetitions = 9;
  double min_seconds = 0.02;
  // By default 10, or four times what the repetitions take at `min_seconds` if that is more.
  std::optional<double> max_seconds = {};
  std::uint64_t seed = 1;
  bool exact = false;
  std::string cpus = {};  // as --cpus
};

// One line of a result file: a cell for each column. What is unknown is empty.
struct ResultRow {
  std::vector<std::string> cells;

  static std::vector<std::string> column_names();

  // These throw InputError for an unknown column.
  const std::string& operator[](std::string_view column) const;
  std::optional<double> number(std::string_view column) const;
};

// Gives a row for each case, whatever became of it: see its `status`. Throws InputError for a bad
// option, before any work. It prints nothing. Run one sweep at a time.
std::vector<ResultRow> sweep(const Backends& backends, const PlanOptions& options,
                             const MeasureOptions& measure = {});

}  // namespace aesbench
#pragma GCC visibility pop
