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

// No test of ours has seen a user's program, so the backend of the reference runs beside it.
std::optional<Cryptor> witness_for(const Backends& backends, const Target& target, Cipher cipher,
                                   Direction direction, Bytes key) {
  if (target.probe().versions.find("program_sha256=") == std::string::npos) return std::nullopt;
  for (const auto& backend : backends) {
    if (!backend->info().wraps_reference) continue;
    return Cryptor(find_target(backends, backend->info().name), cipher, direction, key);
  }
  warn("this build has no reference backend, so your program's output is not checked");
  return std::nullopt;
}

void update_in_place(Cryptor& cryptor, std::optional<Cryptor>& witness,
                     std::span<std::uint8_t> piece) {
  std::vector<std::uint8_t> expected(witness ? piece.size() : 0);
  if (witness) witness->update(piece, expected);
  cryptor.update(piece, piece);
  if (witness && !std::ranges::equal(piece, expected)) {
    throw DeviceError("your program's output is not that of this cipher; try `aesbench verify`");
  }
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
  const auto key = parse_hex("--key", options.key);
  const Direction direction = options.decrypt ? Direction::decrypt : Direction::encrypt;
  const Target target = find_target(backends, options.backend, options.settings);
  Cryptor cryptor(target, cipher, direction, key);
  std::optional<Cryptor> witness = witness_for(backends, target, cipher, direction, key);
  cryptor.start(iv);
  if (witness) witness->start(iv);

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
    update_in_place(cryptor, witness, piece);
    if (!more && padded && options.decrypt) bytes = unpadded_size(piece);
    const std::string_view result(reinterpret_cast<const char*>(buffer.data()), bytes);
    out ? out->write(result) : print(result);
  }
  if (out) out->commit();
  return status_ok;
}

}  // namespace aesbench
