// Whole numbers as spreadsheets dress them.
#pragma once

#include <string>
#include <string_view>

namespace aesbench {

// Whether it is digits in groups of three, as "1,500" is for a comma.
bool is_grouped(std::string_view text, char mark);

// The cell without its grouping or its decimals of zero: "1.500" and "1500,00" give "1500". What
// is neither stays as it is. `separator` is the file's. Throws InputError where "1.000" may be 1.
std::string plain_number(std::string cell, char separator);

}  // namespace aesbench
