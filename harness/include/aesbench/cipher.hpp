#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace aesbench {

inline constexpr std::size_t block_bytes = 16;
inline constexpr std::size_t usual_gcm_iv_bytes = 12;

using Block = std::array<std::uint8_t, block_bytes>;
using Bytes = std::span<const std::uint8_t>;

// A new one goes last. docs/architecture.md lists what else it needs.
enum class Mode { ecb, cbc, ctr, cfb, ofb, xts, gcm };
enum class Direction { encrypt, decrypt };

struct Cipher {
  Mode mode = Mode::ecb;
  int key_bits = 128;

  constexpr int rounds() const { return key_bits / 32 + 6; }
  // An XTS key is two AES keys: the data's, then the tweak's.
  constexpr std::size_t key_bytes() const {
    return static_cast<std::size_t>(key_bits / (mode == Mode::xts ? 4 : 8));
  }
  // GCM takes any other length too, from one byte.
  constexpr std::size_t iv_bytes() const {
    return mode == Mode::ecb ? 0 : mode == Mode::gcm ? usual_gcm_iv_bytes : block_bytes;
  }
  constexpr bool whole_blocks() const { return mode == Mode::ecb || mode == Mode::cbc; }
  // Whether a message may arrive in several calls.
  constexpr bool streams() const { return mode != Mode::xts && mode != Mode::gcm; }

  bool operator==(const Cipher&) const = default;
};

// OpenSSL's name, such as "aes-128-ecb".
std::string to_string(Cipher cipher);
std::string to_string(Mode mode);
std::string to_string(Direction direction);

const std::vector<Mode>& all_modes();
const std::vector<Cipher>& all_ciphers();

// Ignores letter case. Throws InputError with the nearest name.
Cipher parse_cipher(std::string_view name);

}  // namespace aesbench
#pragma GCC visibility pop
