// RFC 8452. Its hash, POLYVAL, is made from GHASH as its appendix A shows.
#pragma once

#include "reference/gcm.hpp"

namespace aesbench::portable {

inline State reversed(State value) {
  Block bytes = value.bytes();
  std::ranges::reverse(bytes);
  return State::load(bytes.data());
}

inline State polyval(State key, Bytes extra, Bytes text) {
  const Ghash ghash(times_x(reversed(key)));
  State hash;
  for (const Bytes part : {extra, text}) {
    for (std::size_t at = 0; at < part.size(); at += block_bytes) {
      const State block = State::load(&part[at], std::min(block_bytes, part.size() - at));
      hash = ghash.times_h(hash ^ reversed(block));
    }
  }
  return reversed(ghash.times_h(hash ^ State::of(8ULL * text.size(), 8ULL * extra.size())));
}

// The key for the hash, and then the key for the text.
inline std::vector<std::uint8_t> keys_of_nonce(Bytes key, Bytes nonce) {
  const Aes aes(key);
  std::vector<std::uint8_t> keys;
  for (std::uint8_t count = 0; keys.size() < block_bytes + key.size(); ++count) {
    Block input{count};
    std::ranges::copy(nonce, input.begin() + 4);
    const Block output = aes(State::load(input.data())).bytes();
    keys.insert(keys.end(), output.begin(), output.begin() + 8);
  }
  return keys;
}

inline void encrypt_gcm_siv(Bytes key, const Message& message) {
  const std::vector<std::uint8_t> keys = keys_of_nonce(key, message.iv);
  const Aes aes(Bytes(keys).subspan(block_bytes));
  State hash =
      polyval(State::load(keys.data()), message.additional_data, {message.in, message.bytes});
  hash = hash ^ State::load(message.iv.data(), message.iv.size());
  hash.words[3] &= ~0x80U;
  State counter = aes(hash);
  counter.store(message.tag.data());
  counter.words[3] |= 0x80;
  each_block(message, [&](State text) {
    text = text ^ aes(counter);
    // It counts in its first word, little-endian.
    counter.words[0] = __builtin_bswap32(__builtin_bswap32(counter.words[0]) + 1);
    return text;
  });
}

}  // namespace aesbench::portable
