#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

#include "conformance/vectors.hpp"

namespace aesbench {

// An object that has "testGroups". Those are objects, and each has an array of objects as "tests".
struct AcvpSet {
  std::string file_name;
  nlohmann::json json;

  // A member of the object itself, as text in lower case. Empty if there is no such text or number.
  std::string label(const char* name) const;

  // Nothing for an algorithm that aesbench lacks.
  std::optional<Mode> mode() const;

  // Whether it sets tests. A file of expected results only answers them.
  bool is_prompt() const;
  bool holds_its_results() const;
  std::size_t count_tests() const;
};

// Adds the prompt's vectors to `file`, and names what is passed over. Its mode is one of ours.
// `results` may be the prompt itself.
void read_acvp_set(const AcvpSet& prompt, const AcvpSet& results, VectorFile& file);

}  // namespace aesbench
