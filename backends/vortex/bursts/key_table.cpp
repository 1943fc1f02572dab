#include "vortex/bursts/key_table.hpp"

#include <fmt/format.h>

#include <cstring>

#include "common/ghash.hpp"
#include "common/key_schedule.hpp"
#include "vortex/driver.hpp"

namespace aesbench::vortex {
namespace {

using common::HashElement;

// Of the gigabyte between VORTEX_KEYS and the arguments.
constexpr std::size_t largest_table_mib = 768;

std::size_t schedule_bytes(Cipher cipher) { return block_bytes * (cipher.rounds() + 1); }

std::size_t record_bytes(Cipher cipher, bool hash_by_table) {
  if (cipher.mode != Mode::gcm) return schedule_bytes(cipher) * (cipher.mode == Mode::xts ? 2 : 1);
  return hash_by_table ? sizeof(VortexGcmKey) : offsetof(VortexGcmKey, multiples);
}

std::uint8_t* put(std::uint8_t* to, const HashElement& element) {
  std::memcpy(to, &element, sizeof element);
  return to + sizeof element;
}

// A VortexPowers.
void put_powers(std::uint8_t* to, HashElement base) {
  for (unsigned digit = 0; digit < VORTEX_DIGITS; ++digit) {
    HashElement power = common::hash_one;
    for (unsigned value = 0; value < 1U << VORTEX_DIGIT_BITS; ++value) {
      to = put(to, power);
      power = common::hash_product(power, base);
    }
    base = power;
  }
}

void put_multiples(std::uint8_t* to, HashElement factor) {
  std::array<HashElement, 256> multiples;
  for (unsigned table = 0; table < VORTEX_HASH_TABLES; ++table) {
    for (std::size_t top_bit = 1; top_bit < multiples.size(); top_bit *= 2) {
      for (std::size_t lower = 0; lower < top_bit; ++lower) {
        multiples[top_bit + lower] = multiples[lower];
        multiples[top_bit + lower] ^= factor;
      }
      // hash_key() multiplies by x.
      factor = common::hash_key(common::hash_block(factor));
    }
    for (const HashElement& multiple : multiples) to = put(to, multiple);
  }
  common::wipe(multiples.data(), sizeof multiples);
}

}  // namespace

// Records are an odd number of lines apart, which spreads them over the cache and its banks.
KeyTable::KeyTable(Cipher cipher, Direction direction, bool hash_by_table,
                   std::span<const Bytes> keys)
    : hash_by_table_(hash_by_table),
      start_(cipher.mode == Mode::xts ? sizeof(VortexPowers) : 0),
      stride_(line_aligned(record_bytes(cipher, hash_by_table)) | line_bytes) {
  const std::size_t most_keys = ((largest_table_mib << 20) - start_) / stride_;
  if (keys.size() > most_keys) {
    throw Unsupported(
        fmt::format("vortex has {} MiB for keys, which holds {} keys of {}, not {}; lower --keys",
                    largest_table_mib, most_keys, to_string(cipher), keys.size()));
  }
  memory_.resize(offset_of(keys.size()));
  // In GHASH's order of bits, this block is x.
  if (cipher.mode == Mode::xts) put_powers(memory_.data(), common::hash_key({0x40}));

  const std::size_t bytes = schedule_bytes(cipher);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::uint8_t* const record = &memory_[offset_of(i)];
    std::memcpy(record, common::text_keys(cipher.mode, direction, keys[i]).words.data(), bytes);
    if (cipher.mode != Mode::xts) continue;
    std::memcpy(record + bytes, common::tweak_keys(keys[i]).words.data(), bytes);
  }
}

KeyTable::~KeyTable() { common::wipe(memory_.data(), memory_.size()); }

void KeyTable::set_hash_key(std::size_t key, const Block& h) {
  std::uint8_t* const record = &memory_[offset_of(key)];
  const HashElement factor = common::hash_key(h);
  put(record + offsetof(VortexGcmKey, h), factor);
  put_powers(record + offsetof(VortexGcmKey, powers), factor);
  if (hash_by_table_) put_multiples(record + offsetof(VortexGcmKey, multiples), factor);
}

}  // namespace aesbench::vortex
