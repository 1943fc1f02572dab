// The syntax of NIST's CAVP response files and of OpenSSL's test data, with no knowledge of what
// the values mean.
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
  std::map<std::string, Field> fields;  // in lower case, with one spelling for each name
  std::optional<Direction> direction;   // of its section
  std::optional<Field> stray_line;
  std::map<std::string, Field> shared;  // with other vectors; its own fields come first
};

// Files that were joined have several parts. A heading that names a mode begins one, and so does
// a line `Cipher = NAME` with a new name.
struct Part {
  CipherWords heading;
  std::string stated_cipher;  // that name, in lower case
  std::vector<Record> records;
};

// Throws InputError for a file past the limit of vectors.
std::vector<Part> split_response_file(std::string_view text, const std::string& name);

}  // namespace aesbench
