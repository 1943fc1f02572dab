// A row's figures as a table shows them. What the row lacks is empty.
#pragma once

#include <string>

#include "results/writer.hpp"

namespace aesbench {

std::string main_figure(const ResultRow& row, Unit unit);
std::string kernel_figure(const ResultRow& row, Unit unit);

// The median and the 99th percentile, as "2.61/3.10 us".
std::string latency_figure(const ResultRow& row);

}  // namespace aesbench
