// The two ways in which `enc` takes its input.
#pragma once

#include <memory>
#include <vector>

#include "aesbench/target.hpp"
#include "cli/commands.hpp"

namespace aesbench {

struct EncJob {
  Target target;
  Cipher cipher;
  Direction direction = Direction::encrypt;
  std::vector<std::uint8_t> key;
};

// Turns each piece of the input into its output, in place.
class PieceCipher {
 public:
  // Every piece but the last has this length.
  static constexpr std::size_t piece_bytes = 4 << 20;

  virtual ~PieceCipher() = default;
  virtual void transform(std::vector<std::uint8_t>& piece, bool is_last) = 0;
};

// One message, as `openssl enc` makes it.
std::unique_ptr<PieceCipher> stream_cipher(const EncJob& job, const EncOptions& options);

// XTS on each sector, as dm-crypt's aes-xts-plain64.
std::unique_ptr<PieceCipher> sector_cipher(const EncJob& job, const EncOptions& options);

}  // namespace aesbench
