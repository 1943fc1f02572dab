#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aesbench/sweep.hpp"
#include "measure/outcome.hpp"

namespace aesbench {

inline constexpr int result_format = 1;

struct Column {
  enum class Type { text, count, number };

  std::string_view name;
  Type type;
  std::string (*cell)(const Case&, const Outcome&);
  // For a column that came after release 1: its cell in a row from a file without it. It may read
  // the columns before it.
  std::string (*in_older_row)(const ResultRow&) = nullptr;
};

// The one place where C++ defines a column. New ones go last.
const std::vector<Column>& columns();

// One line of UTF-8, though a driver's message or a label may hold line ends or escapes.
std::string valid_cell(std::string text);

ResultRow row_of(const Case& what, const Outcome& outcome);

// A row from a file. `cell_named` gives nothing for a column that the file lacks. Throws InputError
// if that is one of release 1's, or if the row is not as aesbench writes it.
ResultRow stored_row(const std::function<std::optional<std::string>(std::string_view)>& cell_named);

// Equal for rows of the same case.
std::string identity(const ResultRow& row);

// The "name=value;..." of a cell.
std::map<std::string, std::string> pairs_of(std::string_view cell);

// Whether the row has that counter, such as `throttled`, and it is not zero.
bool is_flagged(const ResultRow& row, const std::string& counter);

// If so, the engine's driver may have left the work to the CPU.
bool raised_no_interrupt(const ResultRow& row);

}  // namespace aesbench
