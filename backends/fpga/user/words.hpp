// As much of Verilog, and of Verilator's lists of files, as it takes to find the names in them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aesbench::fpga {

// Names, with any ` in front; strings, with their quotes; `::`; and single signs. Comments go.
std::vector<std::string_view> verilog_words(std::string_view text);

bool is_name(std::string_view word);

// The words of a list, without comments or quotes, and with $NAME, ${NAME} and $(NAME) replaced
// from the environment. Throws InputError.
std::vector<std::string> list_words(std::string_view text);

}  // namespace aesbench::fpga
