#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/outcome.hpp"

namespace aesbench {

inline constexpr int result_format = 1;

struct Column {
  enum class Type { text, number };

  std::string_view name;
  Type type;
  std::string (*cell)(const Case&, const Outcome&);
};

const std::vector<Column>& columns();

// One cell for each column. What is unknown is empty.
struct Row {
  std::vector<std::string> cells;

  static Row of(const Case& what, const Outcome& outcome);

  const std::string& operator[](std::string_view column) const;
  std::optional<double> number(std::string_view column) const;

  // Equal for rows of the same case.
  std::string identity() const;
};

}  // namespace aesbench
