#include "qpu/bursts/key_table.hpp"

#include <fmt/format.h>

#include "common/ghash.hpp"
#include "qpu/bursts/units.hpp"
#include "qpu/kernels/fixsliced.hpp"

namespace aesbench::qpu {
namespace {

// A quarter of the largest Pi's memory.
constexpr std::size_t largest_table_mib = 256;

constexpr std::size_t powers_of_a_key = std::size_t{KeyTable::digits} * KeyTable::digit_values;

std::size_t bytes_after_schedule(Mode mode, std::size_t schedule_bytes) {
  if (mode == Mode::gcm) return powers_of_a_key * sizeof(common::HashElement);
  return mode == Mode::xts ? schedule_bytes : 0;
}

}  // namespace

KeyTable::KeyTable(Launcher& launcher, Variant variant, std::span<const Bytes> keys)
    : schedule_bytes_(std::size_t{Fixsliced::planes} * block_bytes * (variant.cipher.rounds() + 1)),
      stride_(schedule_bytes_ + bytes_after_schedule(variant.cipher.mode, schedule_bytes_)) {
  const std::size_t most_keys = (largest_table_mib << 20) / stride_;
  if (keys.size() > most_keys) {
    throw Unsupported(
        fmt::format("the QPUs have {} MiB for keys, which hold {} of {}; use fewer keys",
                    largest_table_mib, most_keys, to_string(variant.cipher)));
  }
  Gpu& gpu = launcher.gpu();
  start_ = gpu.allocate(keys.size() * stride_);
  if (variant.serial()) host_schedules_.reserve(keys.size() * schedule_bytes_ / 4);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const KeyWords words = fixsliced_design.keys(keys[i], variant);
    gpu.write(schedule(i), bytes_of(words));
    if (variant.serial()) host_schedules_.insert(host_schedules_.end(), words.begin(), words.end());
    if (variant.cipher.mode != Mode::xts) continue;
    const Variant forward{variant.cipher, Direction::encrypt};
    gpu.write(tweak_schedule(i),
              bytes_of(Fixsliced::sliced_keys(common::tweak_keys(keys[i]), forward)));
  }
  if (variant.cipher.mode == Mode::gcm) upload_powers(launcher, keys.size());
}

// The QPUs work H out, since the host runs no AES.
void KeyTable::upload_powers(Launcher& launcher, std::size_t count) const {
  Secrets<Block> hash_keys(count);
  Secrets<common::HashElement> powers(powers_of_a_key);
  std::vector<BusAddress> schedules;
  schedules.reserve(count);
  for (std::size_t key = 0; key < count; ++key) schedules.push_back(schedule(key));
  encrypt_blocks(launcher, hash_keys, schedules);

  for (std::size_t key = 0; key < count; ++key) {
    common::HashElement base = common::hash_key(hash_keys[key]);
    for (unsigned digit = 0; digit < digits; ++digit) {
      common::HashElement next = common::hash_one;
      for (unsigned value = 0; value < digit_values; ++value) {
        powers[digit * digit_values + value] = next;
        next = common::hash_product(next, base);
      }
      base = next;
    }
    launcher.gpu().write(power(key, 0, 0), bytes_of(powers));
  }
}

}  // namespace aesbench::qpu
