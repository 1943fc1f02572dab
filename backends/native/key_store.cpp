#include "native/key_store.hpp"

#include "aesbench/cpu.hpp"
#include "common/wipe.hpp"
#include "native/key_row.hpp"

namespace aesbench::native {
namespace {

// The further powers take 3 KiB for each key. They pay in a burst while they fit the first cache,
// and for lone messages, which have no other way to run as packets, while they fit any.
std::size_t most_keys_with_many_powers(KeyStore::Use use) {
  return use == KeyStore::Use::bursts ? 8 : 4096;
}

// The compiler leaves copies of round keys in the kernels' dead frames. This reaches those below
// the caller, so it helps where the thread that used the keys destroys them.
template <std::size_t Depth>
[[gnu::noinline]] void wipe_stack() {
  std::uint8_t frames[Depth];
  common::wipe(frames, Depth);
}

// A burst takes up to 30 KiB, and may have run from deeper in the caller's stack than this does.
// Lone messages get less, since the provider closes a context at each change of key.
auto stack_wiper(const Routines& routines, KeyStore::Use use) {
  if (use == KeyStore::Use::bursts) return wipe_stack<64 << 10>;
  return routines.hashes_in_software ? wipe_stack<40 << 10> : wipe_stack<8 << 10>;
}

// Two AES units need 32 streams to stay busy. With one, so many are only harder on the caches.
int cbc_streams(const Settings& settings) {
  const std::string& asked = settings.text("streams");
  return asked == "32" || (asked == "auto" && cpu_has().two_wide_aes_units) ? 32 : 16;
}

}  // namespace

KeyStore::KeyStore(const Routines& routines, const Request& request, std::span<const Bytes> keys,
                   Use use)
    : wipe_stack_(stack_wiper(routines, use)) {
  const std::size_t count = keys.size();
  const Mode mode = request.cipher.mode;
  const int rounds = request.cipher.rounds();
  const bool counts = mode == Mode::ctr || mode == Mode::gcm;
  const auto lines_for = [](std::size_t bytes) {
    return (bytes + sizeof(Line) - 1) / sizeof(Line);
  };
  const std::size_t schedule_lines = lines_for((rounds + 1) * routines.round_key_bytes);
  const std::size_t top_power =
      count <= most_keys_with_many_powers(use) ? HashKey::many_powers : HashKey::few_powers;
  const std::size_t table_lines = mode == Mode::gcm ? lines_for(top_power * block_bytes) : 0;
  const std::size_t hash_lines = 2 * table_lines;
  const std::size_t tweak_lines = mode == Mode::xts ? schedule_lines : 0;
  const std::size_t effect_lines =
      counts && use == Use::lone_messages && count == 1 ? lines_for(last_byte_effects_bytes) : 0;
  // An odd stride spreads the keys' busiest lines over all of a cache's sets.
  const std::size_t stride = (hash_lines + schedule_lines + tweak_lines + effect_lines) | 1;
  lines_.resize(count * stride);

  // A part that the mode lacks still points into the key, so that all parts can step alike.
  auto* const hash = reinterpret_cast<std::uint8_t*>(lines_.data());
  std::uint8_t* const data = hash + hash_lines * sizeof(Line);
  std::uint8_t* const after_data = data + schedule_lines * sizeof(Line);
  std::uint8_t* const folded_powers = hash + table_lines * sizeof(Line);
  row_.first = {.data = {data, rounds},
                .tweak = {after_data, rounds},
                .hash = {folded_powers + table_lines * sizeof(Line), folded_powers, top_power},
                .last_byte_effects = effect_lines > 0 ? after_data : nullptr,
                .streaming_bytes = static_cast<std::size_t>(request.settings.integer("streaming"))};
  row_.stride = stride * sizeof(Line);
  row_.count = count;
  row_.cbc_streams = cbc_streams(request.settings);
  for (std::size_t i = 0; i < count; ++i) routines.set_key(key_at(row_, i), keys[i].data());
}

KeyStore::~KeyStore() {
  common::wipe(lines_.data(), lines_.size() * sizeof(Line));
  wipe_stack_();
}

}  // namespace aesbench::native
