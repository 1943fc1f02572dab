#pragma once

#include <optional>
#include <string>
#include <vector>

#include "aesbench/cipher.hpp"

namespace aesbench {

// One known answer.
struct Vector {
  using Data = std::vector<std::uint8_t>;

  std::string origin;  // a standard's section, or FILE:LINE
  Cipher cipher;
  Direction direction = Direction::encrypt;
  Data key = {}, iv = {}, plaintext = {}, ciphertext = {}, additional_data = {}, tag = {};
  bool forged = false;       // decryption must be refused
  bool monte_carlo = false;  // the answer comes after 1000 chained operations
};

// FIPS 197 and SP 800-38A, and one each for XTS and GCM, in both directions.
std::vector<Vector> standard_vectors();

struct VectorFile {
  std::vector<Vector> vectors;
  std::size_t skipped = 0;  // XTS units that are not whole bytes
};

// Reads NIST's CAVP response format. The mode comes from the heading, or else the name, or else
// `mode`. Throws InputError with the line and the cause.
VectorFile parse_response_file(std::string_view text, const std::string& name,
                               std::optional<Mode> mode = {});

}  // namespace aesbench
