// NIST's ACVP JSON. A set of vectors has a prompt and expected results, in two files or in one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "conformance/vectors.hpp"

namespace aesbench {

// A response file may begin with a bracket too, as in "[ENCRYPT]".
bool looks_like_json(std::string_view text);

struct AcvpSet;

// Takes files in any order, and then pairs each prompt with its results.
class AcvpFiles {
 public:
  AcvpFiles();
  ~AcvpFiles();

  // Throws InputError for a file that is broken, or past the limits.
  void add(std::string_view text, const std::string& name);

  // Call it once. Throws InputError for a prompt without its results, or results without theirs.
  VectorFile read();

 private:
  std::vector<AcvpSet> sets_;
  VectorFile file_;
};

}  // namespace aesbench
