// The syntax of NIST's CAVP response files, with no knowledge of what the values mean.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/cipher_words.hpp"

namespace aesbench {

// The lines of one vector.
struct Record {
  struct Field {
    std::string text;
    std::size_t line = 0;
  };

  std::size_t line = 0;
  std::map<std::string, Field> fields;  // in lower case, with "pt", "ct" and "i" spelt out
  std::optional<Direction> direction;   // of its section
  std::optional<Field> stray_line;
};

// Files that were joined have several parts. A heading that names a mode begins one.
struct Part {
  CipherWords heading;
  std::vector<Record> records;
};

// Throws InputError for a file past the limit of vectors.
std::vector<Part> split_response_file(std::string_view text, const std::string& name);

}  // namespace aesbench
