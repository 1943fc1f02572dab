#pragma once

#include <memory>
#include <string>
#include <vector>

#include "results/row.hpp"
#include "system/input_file.hpp"

namespace aesbench {

// Turns rows into text as they come. At any moment, opening(), the text of the rows so far and
// closing() make a whole document.
class Writer {
 public:
  virtual ~Writer() = default;

  virtual std::string opening() const = 0;
  // `what` is null for a row that is not in the plan, which a table passes over.
  virtual std::string add(const ResultRow& row, const Case* what) = 0;
  virtual std::string closing() const = 0;
};

enum class Format { table, csv, json, markdown };

// What a table shows. Files always hold every column.
enum class Unit { bytes, bits, messages, cycles };

std::unique_ptr<Writer> csv_writer();
std::unique_ptr<Writer> json_writer(std::size_t rows_before = 0);
// Series go across, unless they are a design space: then it is long_table_writer().
std::unique_ptr<Writer> table_writer(const Plan& plan, Unit unit, bool markdown);
std::unique_ptr<Writer> long_table_writer(const Plan& plan, Unit unit, bool markdown);

// With U+FFFD for each byte that is not UTF-8, as a file's name may have.
std::string valid_utf8(std::string text);

// For --resume: each row of a file as this aesbench, or an earlier one, wrote it. They hold one row
// at a time.
using VisitRow = std::function<void(ResultRow)>;
void read_csv(InputFile& file, const VisitRow& visit);
void read_json(InputFile& file, const VisitRow& visit);

}  // namespace aesbench
