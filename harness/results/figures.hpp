// A row's figures as a table shows them. What the row lacks is empty.
#pragma once

#include <string>

#include "results/writer.hpp"

namespace aesbench {

// Or the status of a row that has none.
std::string main_figure(const ResultRow& row, Unit unit);
std::string kernel_figure(const ResultRow& row, Unit unit);

// Three digits, or two where the interval's high end is over 4% above its low end.
std::string rounded_rate(double bytes_per_second, double high_over_low);

// Three digits, as "2.61 us".
std::string time_figure(double seconds);

// The median and the 99th percentile, as "2.61/3.10 us" or "282 ns/334 us".
std::string latency_figure(const ResultRow& row);

}  // namespace aesbench
