#include "cli/key_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "aesbench/error.hpp"
#include "api/text.hpp"
#include "system/files.hpp"
#include "system/input_file.hpp"

namespace aesbench {

std::vector<std::uint8_t> read_key_file(const std::string& name, Cipher cipher) {
  constexpr std::size_t max_bytes = 4096;
  std::string contents(max_bytes + 1, '\0');
  std::ifstream file(name, std::ios::binary);
  file.read(contents.data(), std::ssize(contents));
  if (!file.is_open() || file.bad()) throw_file_error("read", name);
  contents.resize(file.gcount());

  std::string text =
      contents.substr(contents.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  std::erase_if(text,
                [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; });
  const bool is_hex = text.find_first_not_of("0123456789abcdefABCDEFxX: ") == std::string::npos;
  if (is_hex && contents.size() <= max_bytes) return parse_hex("--key-file", text);
  // Random bytes are hardly ever all text, so that is a mistyped key or a passphrase.
  const bool is_text =
      std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
  if (!is_text && contents.size() == cipher.key_bytes()) return {contents.begin(), contents.end()};
  throw InputError(fmt::format(
      "--key-file '{}' must hold {} hex digits as plain text, or exactly {} random bytes, "
      "for {}",
      name, 2 * cipher.key_bytes(), cipher.key_bytes(), to_string(cipher)));
}

}  // namespace aesbench
