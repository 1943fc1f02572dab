#pragma once

#include <memory>
#include <string>
#include <vector>

#include "results/row.hpp"

namespace aesbench {

// Turns rows into text as they come. At any moment, opening(), the text of the rows so far and
// closing() make a whole document.
class Writer {
 public:
  virtual ~Writer() = default;

  virtual std::string opening() const = 0;
  // `what` is null for a row that is not in the plan, which a table passes over.
  virtual std::string add(const Row& row, const Case* what) = 0;
  virtual std::string closing() const = 0;
};

enum class Format { table, csv, json, markdown };

std::unique_ptr<Writer> csv_writer();
std::unique_ptr<Writer> json_writer();
std::unique_ptr<Writer> table_writer(const Plan& plan, bool markdown);

// For --resume: rows from a file as aesbench wrote it. `name` is for errors.
std::vector<Row> read_csv(const std::string& text, const std::string& name);
std::vector<Row> read_json(const std::string& text, const std::string& name);

}  // namespace aesbench
