#include <fmt/format.h>

#include <bit>

#include "aesbench/cryptor.hpp"
#include "cli/enc.hpp"

namespace aesbench {
namespace {

constexpr std::int64_t small_sector_bytes = 512;
constexpr std::int64_t largest_sector_bytes = 4096;

struct Numbering {
  std::size_t sector_bytes = 0;
  std::uint64_t first = 0;
  std::uint64_t step = 1;
};

std::int64_t integer_option(const char* name, const std::string& text, std::int64_t least,
                            std::int64_t most) {
  Settings option({Setting::integer(name, least, least, most, "")});
  if (!text.empty()) option.set(name, text);
  return option.integer(name);
}

Numbering numbering_of(const EncOptions& options) {
  Numbering numbering;
  numbering.sector_bytes = integer_option("--sector-size", options.sector_size, small_sector_bytes,
                                          largest_sector_bytes);
  if (!std::has_single_bit(numbering.sector_bytes)) {
    throw InputError(
        fmt::format("--sector-size takes 512, 1024, 2048 or 4096, not '{}'", options.sector_size));
  }
  numbering.first = integer_option("--first-sector", options.first_sector, 0, 1LL << 52);
  if (!options.large_sector_numbers) numbering.step = numbering.sector_bytes / small_sector_bytes;
  return numbering;
}

// The number as 64 bits, little-endian, over a tweak of zeros.
void write_plain64(std::uint64_t number, std::span<std::uint8_t> tweak) {
  for (std::size_t i = 0; i < sizeof number; ++i) tweak[i] = number >> 8 * i;
}

BurstCryptor open_for_sectors(const EncJob& job) {
  const Bytes keys[] = {job.key};
  return {job.target, job.cipher, job.direction, keys};
}

class SectorCipher final : public PieceCipher {
 public:
  SectorCipher(const EncJob& job, Numbering numbering)
      : numbering_(numbering),
        tweak_bytes_(job.cipher.iv_bytes()),
        cryptor_(open_for_sectors(job)) {}

  void transform(std::vector<std::uint8_t>& piece, bool) override {
    const std::uint64_t bytes_read = sectors_done_ * numbering_.sector_bytes + piece.size();
    if (bytes_read % numbering_.sector_bytes != 0) {
      throw InputError(
          fmt::format("the input has {} bytes, which is not a whole number of sectors of {} bytes",
                      bytes_read, numbering_.sector_bytes));
    }
    run_as_one_burst(piece);
    sectors_done_ += piece.size() / numbering_.sector_bytes;
  }

 private:
  void run_as_one_burst(std::vector<std::uint8_t>& piece) {
    const std::size_t count = piece.size() / numbering_.sector_bytes;
    std::vector<std::uint8_t> tweaks(count * tweak_bytes_);
    std::vector<KeyedMessage> sectors(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::span tweak = std::span(tweaks).subspan(i * tweak_bytes_, tweak_bytes_);
      write_plain64(numbering_.first + (sectors_done_ + i) * numbering_.step, tweak);
      std::uint8_t* data = &piece[i * numbering_.sector_bytes];
      sectors[i].message = {tweak, {}, data, data, numbering_.sector_bytes, {}};
    }
    cryptor_.process(sectors);
  }

  Numbering numbering_;
  std::size_t tweak_bytes_;
  BurstCryptor cryptor_;
  std::uint64_t sectors_done_ = 0;
};

}  // namespace

std::unique_ptr<PieceCipher> sector_cipher(const EncJob& job, const EncOptions& options) {
  if (!options.iv.empty()) {
    throw InputError(to_string(job.cipher) +
                     " takes no --iv: a sector's tweak is its number, from --first-sector");
  }
  return std::make_unique<SectorCipher>(job, numbering_of(options));
}

}  // namespace aesbench
