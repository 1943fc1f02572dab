// Numbers as spreadsheets dress them.
#pragma once

#include <string>

namespace aesbench {

// For a number that may have a fraction: "0,5" gives "0.5". Throws InputError for "1.500".
std::string plain_decimal(std::string cell);

// The cell without its grouping or its decimals of zero: "1.500" and "1500,00" give "1500". What
// is neither stays as it is. `separator` is the file's. Throws InputError where "1.000" may be 1.
std::string plain_number(std::string cell, char separator);

}  // namespace aesbench
