// The table of modes. Code asks it what a mode is like; only kernels and references go by name.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#pragma GCC visibility push(default)
namespace aesbench {

inline constexpr std::size_t block_bytes = 16;
inline constexpr std::size_t usual_gcm_iv_bytes = 12;
inline constexpr std::size_t max_xts_bytes = block_bytes << 20;    // SP 800-38E
inline constexpr std::uint64_t max_gcm_bytes = (1ULL << 36) - 32;  // SP 800-38D

// In the order of `mode_table`. docs/architecture.md says how to add one.
enum class Mode {
  ecb,
  cbc,
  ctr,
  cfb,
  ofb,
  xts,
  gcm,
  ccm,
  gcm_siv,
  cbc_hmac_sha256,
  chacha20_poly1305,
  adiantum
};

// The lengths that a key or a part of a message may have.
struct Allowed {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  std::uint64_t step = 1;

  constexpr bool includes(std::uint64_t bytes) const {
    return bytes >= least && bytes <= most && bytes % step == 0;
  }
};

// What a message hands on, where it is cut after a block.
enum class Link {
  nothing,
  counter,
  ciphertext,  // its last block of it
  keystream,   // its last block of it
  unbreakable  // it cannot be cut
};

// When each block must wait for the one before it.
enum class Serial { never, when_encrypting, always };

struct ModeInfo {
  std::string_view name;
  bool is_aes = true;  // otherwise `name` is the cipher's whole name
  Link link = Link::unbreakable;
  Serial serial = Serial::never;
  bool decrypts_with_inverse = false;  // the others only ever run AES forwards
  std::size_t key_parts = 1;           // each is an AES key, and they must differ
  std::size_t mac_key_bytes = 0;       // of a further key, which follows those
  Allowed key_bits = {128, 256, 64};
  Allowed text = {1, UINT64_MAX};  // this and what follows are in bytes
  Allowed iv = {block_bytes, block_bytes};
  std::size_t usual_iv_bytes = block_bytes;
  Allowed tag = {};  // a mode that has one also takes additional data
  // The IV, the text's length and a byte of flags share one block.
  bool iv_limits_text = false;
  // The tag is a hash of the additional data, IV and ciphertext, as they lie in a packet.
  bool hashes_packet = false;
  // A message is a disk's data unit, and its IV is the unit's number.
  bool for_disks = false;
};

inline constexpr Allowed whole_blocks = {block_bytes, UINT64_MAX, block_bytes};

inline constexpr std::array mode_table = {
    ModeInfo{.name = "ecb",
             .link = Link::nothing,
             .decrypts_with_inverse = true,
             .text = whole_blocks,
             .iv = {},
             .usual_iv_bytes = 0},
    ModeInfo{.name = "cbc",
             .link = Link::ciphertext,
             .serial = Serial::when_encrypting,
             .decrypts_with_inverse = true,
             .text = whole_blocks},
    ModeInfo{.name = "ctr", .link = Link::counter},
    ModeInfo{.name = "cfb", .link = Link::ciphertext, .serial = Serial::when_encrypting},
    ModeInfo{.name = "ofb", .link = Link::keystream, .serial = Serial::always},
    ModeInfo{.name = "xts",
             .decrypts_with_inverse = true,
             .key_parts = 2,  // the data's, then the tweak's
             .key_bits = {128, 256, 128},
             .text = {block_bytes, max_xts_bytes},
             .for_disks = true},
    ModeInfo{.name = "gcm",
             .text = {0, max_gcm_bytes},
             .iv = {1, UINT64_MAX},
             .usual_iv_bytes = usual_gcm_iv_bytes,
             .tag = {4, block_bytes}},
    ModeInfo{.name = "ccm",
             .serial = Serial::always,
             .text = {0, UINT64_MAX},
             .iv = {7, 13},
             .usual_iv_bytes = 12,
             .tag = {4, block_bytes, 2},
             .iv_limits_text = true},
    // RFC 8452.
    ModeInfo{.name = "gcm-siv",
             .key_bits = {128, 256, 128},
             .text = {0, 1ULL << 36},
             .iv = {12, 12},
             .usual_iv_bytes = 12,
             .tag = {block_bytes, block_bytes}},
    // Encrypt, then authenticate, as ESP does (RFC 3602 and 4868). TLS has the other order.
    ModeInfo{.name = "cbc-hmac-sha256",
             .serial = Serial::when_encrypting,
             .decrypts_with_inverse = true,
             .mac_key_bytes = 32,
             .key_bits = {128, 256, 128},
             .text = {0, UINT64_MAX, block_bytes},
             .tag = {12, block_bytes, 4},  // drafts of RFC 4868 had 12, and Linux still offers it
             .hashes_packet = true},
    // RFC 8439.
    ModeInfo{.name = "chacha20-poly1305",
             .is_aes = false,
             .key_bits = {256, 256},
             .text = {0, (1ULL << 38) - 64},
             .iv = {12, 12},
             .usual_iv_bytes = 12,
             .tag = {block_bytes, block_bytes}},
    // XChaCha12 and AES-256 over a whole sector, as Linux's adiantum(xchacha12,aes).
    ModeInfo{.name = "adiantum",
             .is_aes = false,
             .decrypts_with_inverse = true,
             .key_bits = {256, 256},
             .text = {block_bytes, 1ULL << 38},  // the 32 bits of count that our reference has
             .iv = {32, 32},
             .usual_iv_bytes = 32,
             .for_disks = true},
};

constexpr const ModeInfo& info_of(Mode mode) { return mode_table[static_cast<std::size_t>(mode)]; }

}  // namespace aesbench
#pragma GCC visibility pop
