#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aesbench/cipher.hpp"

namespace aesbench {

// One known answer.
struct Vector {
  using Data = std::vector<std::uint8_t>;

  std::string origin;  // a standard's section, or a place in a file
  Cipher cipher;
  Direction direction = Direction::encrypt;
  Data key = {}, iv = {}, plaintext = {}, ciphertext = {}, additional_data = {}, tag = {};
  bool forged = false;       // decryption must be refused
  bool monte_carlo = false;  // the answer comes after 1000 chained operations
};

// FIPS 197 and SP 800-38A, and one for each other mode, in both directions.
std::vector<Vector> standard_vectors();

// Whether it is AES's answer, or for a forgery, whether the tag is indeed wrong.
bool a_reference_agrees(const Vector& vector);

struct VectorFile {
  std::vector<Vector> vectors;          // a reference agrees with each
  std::vector<std::string> complaints;  // what was passed over, with the line and the cause
  bool damaged = false;                 // bad vectors stand among good ones

  // Adds a complaint.
  void pass_over(std::string_view cause, std::size_t lost);
};

// Reads NIST's CAVP response format and OpenSSL's. Without a line `Cipher = NAME`, the heading, the
// name and `mode` propose a mode, and the vectors settle it. Throws InputError only for a file past
// the limit.
VectorFile read_vector_file(std::string_view text, const std::string& name,
                            std::optional<Mode> mode = {});

}  // namespace aesbench
