// Which variables are live: those whose values a later statement may still read.
#pragma once

#include <bitset>

#include "qpu/compiler/simple/statement.hpp"

namespace aesbench::qpu::simple {

inline constexpr std::size_t most_variables = 1024;
using Variables = std::bitset<most_variables>;

Variables read_by(const Statement& statement);

// For each statement, those that are live just after it.
std::vector<Variables> live_after(const Statements& statements);

}  // namespace aesbench::qpu::simple
