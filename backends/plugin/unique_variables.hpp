#pragma once

#include <optional>
#include <string>
#include <vector>

namespace aesbench::plugin {

// GCC marks C++'s inline variables, and the statics of inline functions and templates, as unique.
// The loader then keeps one of each name, so a second build of a plug-in would use the first's.
// Gives their names, from the bytes of an ELF file.
std::vector<std::string> unique_variables(const std::string& file);

// Notes those of a library that has loaded. Gives a complaint if an earlier one has any of them.
std::optional<std::string> claim_unique_variables(const std::string& path,
                                                  const std::string& image);

}  // namespace aesbench::plugin
