#include "aesbench/cipher.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "aesbench/error.hpp"
#include "api/cipher_hint.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"

namespace aesbench {

namespace {

std::string describe(Allowed allowed, std::string (*format)(std::uint64_t)) {
  if (allowed.least == allowed.most) return format(allowed.least);
  if (allowed.most == UINT64_MAX) return format(allowed.least) + " or more";
  const std::string steps = allowed.step > 1 ? ", in steps of " + format(allowed.step) : "";
  return format(allowed.least) + " to " + format(allowed.most) + steps;
}

std::string format_count(std::uint64_t count) { return std::to_string(count); }

Allowed text_beside_iv(const ModeInfo& mode, std::size_t iv_bytes) {
  Allowed text = mode.text;
  const std::size_t length_bits = 8 * (block_bytes - 1 - iv_bytes);
  if (mode.iv_limits_text && length_bits < 64) text.most = (std::uint64_t{1} << length_bits) - 1;
  return text;
}

}  // namespace

std::string to_string(Mode mode) { return std::string(info_of(mode).name); }

std::string to_string(Cipher cipher) {
  if (!cipher.info().is_aes) return to_string(cipher.mode);
  return "aes-" + std::to_string(cipher.key_bits) + "-" + to_string(cipher.mode);
}

std::string to_string(Direction direction) {
  return direction == Direction::encrypt ? "encrypt" : "decrypt";
}

const std::vector<Mode>& all_modes() {
  static const std::vector<Mode> modes = [] {
    std::vector<Mode> all(mode_table.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Mode>(i);
    return all;
  }();
  return modes;
}

const std::vector<Cipher>& all_ciphers() {
  static const std::vector<Cipher> ciphers = [] {
    std::vector<Cipher> all;
    for (const Mode mode : all_modes()) {
      for (const int key_bits : {128, 192, 256}) {
        if (info_of(mode).key_bits.includes(key_bits)) all.push_back({mode, key_bits});
      }
    }
    return all;
  }();
  return ciphers;
}

std::string why_unfit(Cipher cipher, std::uint64_t text_bytes, std::size_t iv_bytes,
                      std::size_t tag_bytes) {
  const ModeInfo& mode = cipher.info();
  if (!mode.iv.includes(iv_bytes)) {
    const std::string digits = fmt::format(" ({} hex digits)", 2 * mode.iv.most);
    return fmt::format("the IV has {} bytes; {} takes {}{}", iv_bytes, to_string(cipher),
                       describe(mode.iv, format_count), mode.iv.least < mode.iv.most ? "" : digits);
  }
  if (cipher.authenticates() && !mode.tag.includes(tag_bytes)) {
    return fmt::format("the tag has {} bytes; {} takes {}", tag_bytes, to_string(cipher),
                       describe(mode.tag, format_count));
  }
  const Allowed text = text_beside_iv(mode, iv_bytes);
  if (text.includes(text_bytes)) return "";
  if (text_bytes % text.step != 0) {
    return fmt::format("{} takes whole {}-byte blocks, not {} bytes", to_string(cipher), text.step,
                       text_bytes);
  }
  const std::string beside_iv = fmt::format(" with an IV of {} bytes", iv_bytes);
  return fmt::format("a {} of {} has {}{}, not {}", mode.for_disks ? "data unit" : "message",
                     to_string(cipher), describe(text, format_size),
                     mode.iv_limits_text ? beside_iv : "", format_size(text_bytes));
}

bool has_equal_parts(Cipher cipher, Bytes key) {
  const std::size_t half = key.size() / 2;
  return cipher.info().key_parts == 2 && key.size() == cipher.key_bytes() &&
         CRYPTO_memcmp(key.data(), key.data() + half, half) == 0;
}

Cipher parse_cipher(std::string_view name) {
  std::vector<std::string> names;
  for (const Cipher cipher : all_ciphers()) names.push_back(to_string(cipher));
  if (std::ranges::count(names, lower(trim(name))) == 0) {
    if (const std::string hint = cipher_hint(name); !hint.empty()) {
      throw InputError(fmt::format("unknown cipher '{}'; {}", name, hint));
    }
  }
  return all_ciphers()[find_name("cipher", name, names)];
}

}  // namespace aesbench
