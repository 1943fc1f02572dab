#include <fmt/format.h>

#include "aesbench/cryptor.hpp"
#include "api/padding.hpp"
#include "api/text.hpp"
#include "cli/enc.hpp"

namespace aesbench {
namespace {

void add_padding(std::vector<std::uint8_t>& plaintext) {
  const std::size_t tail_bytes = plaintext.size() % block_bytes;
  plaintext.resize(plaintext.size() - tail_bytes + block_bytes);
  pad(std::span(plaintext).last<block_bytes>(), tail_bytes);
}

void remove_padding(std::vector<std::uint8_t>& plaintext) {
  const auto tail_bytes = text_bytes_of_padded(std::span(plaintext).last<block_bytes>());
  if (!tail_bytes) {
    throw InputError(
        "bad padding: the key or IV is wrong, the input is cut short, or it was "
        "encrypted with --nopad");
  }
  plaintext.resize(plaintext.size() - block_bytes + *tail_bytes);
}

class StreamCipher final : public PieceCipher {
 public:
  StreamCipher(const EncJob& job, Bytes iv, bool padded)
      : cipher_(job.cipher),
        decrypting_(job.direction == Direction::decrypt),
        padded_(padded),
        cryptor_(job.target, job.cipher, job.direction, job.key) {
    cryptor_.start(iv);
  }

  void transform(std::vector<std::uint8_t>& piece, bool is_last) override {
    bytes_read_ += piece.size();
    if (is_last && padded_ && !decrypting_) add_padding(piece);
    check_length(piece.size());
    cryptor_.update(piece, piece);
    if (is_last && padded_ && decrypting_) remove_padding(piece);
  }

 private:
  void check_length(std::size_t bytes) const {
    const bool fits = bytes % block_bytes == 0 && (bytes > 0 || !padded_);
    if (fits || !cipher_.whole_blocks()) return;
    throw InputError(fmt::format(
        "the input has {} bytes, but {} needs one or more whole 16-byte blocks; {}", bytes_read_,
        to_string(cipher_), decrypting_ ? "is it cut short?" : "leave out --nopad"));
  }

  Cipher cipher_;
  bool decrypting_;
  bool padded_;
  Cryptor cryptor_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace

std::unique_ptr<PieceCipher> stream_cipher(const EncJob& job, const EncOptions& options) {
  if (!options.sector_size.empty() || !options.first_sector.empty() ||
      options.large_sector_numbers) {
    throw InputError(
        fmt::format("only XTS and Adiantum work by sectors, and the cipher is {}; give --cipher "
                    "aes-128-xts or aes-256-xts",
                    to_string(job.cipher)));
  }
  const bool padded = job.cipher.whole_blocks() && !options.no_padding;
  return std::make_unique<StreamCipher>(job, parse_hex("--iv", options.iv), padded);
}

}  // namespace aesbench
