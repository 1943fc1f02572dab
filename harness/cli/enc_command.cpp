#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "aesbench/cryptor.hpp"
#include "api/text.hpp"
#include "cli/commands.hpp"
#include "system/files.hpp"

namespace aesbench {
namespace {

constexpr std::size_t piece_bytes = 4 << 20;

// PKCS #7.
std::size_t add_padding(std::vector<std::uint8_t>& buffer, std::size_t bytes) {
  const std::size_t count = block_bytes - bytes % block_bytes;
  std::fill_n(buffer.begin() + bytes, count, count);
  return bytes + count;
}

std::size_t unpadded_size(Bytes plaintext) {
  const std::size_t count = plaintext.back();
  if (count == 0 || count > block_bytes ||
      std::count(plaintext.end() - count, plaintext.end(), count) != std::ptrdiff_t(count)) {
    throw InputError(
        "bad padding: the key or IV is wrong, the input is cut short, or it was "
        "encrypted with --nopad");
  }
  return plaintext.size() - count;
}

// Tells whether the file goes on after this piece.
bool read_piece(std::FILE* file, const std::string& name, std::vector<std::uint8_t>& buffer,
                std::size_t& bytes) {
  bytes = std::fread(buffer.data(), 1, piece_bytes, file);
  const bool more = std::ungetc(std::fgetc(file), file) != EOF;
  if (std::ferror(file) != 0) throw_file_error("read", name);
  return more;
}

}  // namespace

int enc_command(const Backends& backends, const EncOptions& options) {
  const Cipher cipher = parse_cipher(options.cipher);
  if (!cipher.streams()) {
    throw InputError(
        fmt::format("enc, like `openssl enc`, does not take '{}'; use ECB, CBC, CTR, "
                    "CFB or OFB",
                    options.cipher));
  }
  const auto iv = parse_hex("--iv", options.iv);
  Cryptor cryptor(find_target(backends, options.backend, options.settings), cipher,
                  options.decrypt ? Direction::decrypt : Direction::encrypt,
                  parse_hex("--key", options.key));
  cryptor.start(iv);

  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> in(
      options.in == "-" ? stdin : std::fopen(options.in.c_str(), "rb"));
  if (!in) throw_file_error("read", options.in);
  std::optional<NewFile> out;
  if (options.out != "-") out.emplace(options.out);

  const bool padded = cipher.whole_blocks() && !options.no_padding;
  std::vector<std::uint8_t> buffer(piece_bytes + block_bytes);
  std::uint64_t total = 0;
  for (bool more = true; more;) {
    std::size_t bytes = 0;
    more = read_piece(in.get(), options.in, buffer, bytes);
    total += bytes;
    if (!more && padded && !options.decrypt) bytes = add_padding(buffer, bytes);
    if (cipher.whole_blocks() && (bytes % block_bytes != 0 || (padded && bytes == 0))) {
      throw InputError(fmt::format(
          "the input has {} bytes, but {} needs one or more whole 16-byte "
          "blocks; {}",
          total, to_string(cipher), options.decrypt ? "is it cut short?" : "leave out --nopad"));
    }
    const std::span piece(buffer.data(), bytes);
    cryptor.update(piece, piece);
    if (!more && padded && options.decrypt) bytes = unpadded_size(piece);
    const std::string_view result(reinterpret_cast<const char*>(buffer.data()), bytes);
    out ? out->write(result) : print(result);
  }
  if (out) out->commit();
  return status_ok;
}

}  // namespace aesbench
