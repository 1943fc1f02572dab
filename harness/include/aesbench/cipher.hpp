#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aesbench/modes.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

using Block = std::array<std::uint8_t, block_bytes>;
using Bytes = std::span<const std::uint8_t>;

enum class Direction { encrypt, decrypt };

struct Cipher {
  Mode mode = Mode::ecb;
  int key_bits = 128;

  constexpr const ModeInfo& info() const { return info_of(mode); }
  constexpr int rounds() const { return key_bits / 32 + 6; }
  constexpr std::size_t key_bytes() const {
    return info().key_parts * static_cast<std::size_t>(key_bits / 8) + info().mac_key_bytes;
  }
  constexpr std::size_t iv_bytes() const { return info().usual_iv_bytes; }
  constexpr bool whole_blocks() const { return info().text.step == block_bytes; }
  // Whether a message may arrive in several pieces.
  constexpr bool streams() const { return info().link != Link::unbreakable; }
  constexpr bool authenticates() const { return info().tag.most > 0; }
  constexpr bool checks_tags(Direction direction) const {
    return authenticates() && direction == Direction::decrypt;
  }
  constexpr bool is_serial(Direction direction) const {
    return info().serial == Serial::always ||
           (info().serial == Serial::when_encrypting && direction == Direction::encrypt);
  }

  bool operator==(const Cipher&) const = default;
};

// Such as "aes-128-ecb" or "chacha20-poly1305".
std::string to_string(Cipher cipher);
std::string to_string(Mode mode);
std::string to_string(Direction direction);

const std::vector<Mode>& all_modes();
const std::vector<Cipher>& all_ciphers();

// Empty if the mode takes a message with parts of these lengths; otherwise why it does not.
std::string why_unfit(Cipher cipher, std::uint64_t text_bytes, std::size_t iv_bytes,
                      std::size_t tag_bytes);

// Such a key breaks XTS (FIPS 140-3 IG C.I), so nothing is encrypted with one. What one has
// encrypted can still be read.
bool has_equal_parts(Cipher cipher, Bytes key);

// Ignores letter case. Throws InputError with the nearest name.
Cipher parse_cipher(std::string_view name);

}  // namespace aesbench
#pragma GCC visibility pop
