// What the modes with a tag do alike, to one message or to a burst's.
#pragma once

#include "native/key_row.hpp"
#include "native/partial.hpp"

namespace aesbench::native {
namespace {

// Additional data of up to a block.
ALWAYS_INLINE inline OneBlock extra_block(const Message& message) {
  const Bytes& extra = message.additional_data;
  // Even under an empty mask, a read through a null pointer is slow.
  return __builtin_expect(extra.empty(), false) ? OneBlock{}
                                                : load_part<OneBlock>(extra.data(), extra.size());
}

// Writes the tag, or checks it in constant time.
template <bool Decrypting>
ALWAYS_INLINE inline bool settle_tag(OneBlock tag, const Message& message) {
  std::uint8_t* const place = message.tag.data();
  const std::size_t bytes = message.tag.size();
  const bool whole = __builtin_expect(bytes == block_bytes, true);
  if constexpr (Decrypting) {
    tag = whole ? tag ^ load<OneBlock>(place)
                : keep_first(tag, bytes) ^ load_part<OneBlock>(place, bytes);
    return (tag[0] | tag[1]) == 0;
  } else {
    whole ? store(place, tag) : store_part(place, tag, bytes);
    return true;
  }
}

// For a wrong tag. The burst's verdicts begin as ones.
[[gnu::cold, gnu::noinline]] inline void refuse(const Burst& burst, const KeyedMessage& keyed) {
  burst.authentic[&keyed - burst.messages.data()] = 0;
  if (keyed.message.bytes > 0) std::memset(keyed.message.out, 0, keyed.message.bytes);
}

inline constexpr std::size_t most_in_a_group = 64;

// Calls run(messages, count) on one group of a burst's messages after another.
template <bool Decrypting>
ALWAYS_INLINE inline void for_each_group(const Burst& burst, auto run) {
  const std::size_t count = burst.messages.size();
  if constexpr (Decrypting) std::memset(burst.authentic.data(), 1, count);
  for (std::size_t first = 0; first < count; first += most_in_a_group) {
    run(&burst.messages[first], count - first < most_in_a_group ? count - first : most_in_a_group);
  }
}

template <bool Decrypting, bool (*Run)(const Key&, const Message&)>
void whole_one_by_one(const KeyRow& keys, const Burst& burst) {
  if constexpr (Decrypting) std::memset(burst.authentic.data(), 1, burst.messages.size());
  for (const KeyedMessage& keyed : burst.messages) {
    if (!Run(key_at(keys, keyed.key), keyed.message)) refuse(burst, keyed);
  }
}

// Puts a group in order, to within a factor of two of each length. Then a shuffled mix misleads
// few branches.
inline void sort_longest_first(const KeyedMessage* messages, std::size_t count,
                               const KeyedMessage** sorted) {
  constexpr int ranks = 12;
  std::uint8_t rank_of[most_in_a_group];
  std::uint8_t place[ranks + 1] = {};
  for (std::size_t i = 0; i < count; ++i) {
    const int doublings = 63 - __builtin_clzll(messages[i].message.bytes / 32 | 1);
    rank_of[i] = doublings < ranks ? ranks - 1 - doublings : 0;
    ++place[rank_of[i] + 1];
  }
  for (int rank = 1; rank < ranks; ++rank) place[rank] += place[rank - 1];
  for (std::size_t i = 0; i < count; ++i) sorted[place[rank_of[i]]++] = &messages[i];
}

}  // namespace
}  // namespace aesbench::native
