#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aesbench/cipher.hpp"

namespace aesbench {

// What a heading or a file's name says of its vectors. Only whole words count, so "Electronic"
// holds no CTR; but NIST's compounds do, such as CBCVarKey128.
struct CipherWords {
  CipherWords() = default;
  explicit CipherWords(std::string_view text) { add(text); }

  void add(std::string_view text);
  bool names_a_mode() const { return !modes.empty() || !foreign_mode.empty(); }

  std::vector<Mode> modes;   // each once, in their order
  std::string foreign_mode;  // one that aesbench lacks, such as "cfb8"
  bool monte_carlo = false;
};

// The cipher that OpenSSL calls so, as in "AES-128-CBC" or "id-aes128-GCM", if aesbench has it.
std::optional<Cipher> cipher_of_openssl(std::string_view name);

}  // namespace aesbench
