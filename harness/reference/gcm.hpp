// SP 800-38D.
#pragma once

#include "reference/aes.hpp"

namespace aesbench::portable {

inline State times_x(State value) {
  const auto& w = value.words;
  return {{w[0] >> 1 ^ (w[3] & 1) * 0xe1000000, w[1] >> 1 | w[0] << 31, w[2] >> 1 | w[1] << 31,
           w[3] >> 1 | w[2] << 31}};
}

// Multiplication by a fixed H is linear, so it is a table for each four bits of the other factor.
// Tables for whole bytes would cost a short message more than its hash.
class Ghash {
 public:
  explicit Ghash(State power) {
    for (auto& table : tables_) {
      for (unsigned bit = 8; bit != 0; bit >>= 1) {
        for (unsigned bits = bit; bits < 16; bits += 2 * bit)
          table[bits] = table[bits - bit] ^ power;
        power = times_x(power);
      }
    }
  }

  State times_h(State value) const {
    const Block factor = value.bytes();
    State product;
    for (std::size_t i = 0; i < block_bytes; ++i) {
      product = product ^ tables_[2 * i][factor[i] >> 4] ^ tables_[2 * i + 1][factor[i] & 15];
    }
    return product;
  }

  State operator()(Bytes first, Bytes second) const {
    State hash;
    const Block lengths = State::of(8ULL * first.size(), 8ULL * second.size()).bytes();
    for (const Bytes part : {first, second, Bytes(lengths)}) {
      for (std::size_t at = 0; at < part.size(); at += block_bytes) {
        const std::size_t bytes = std::min(block_bytes, part.size() - at);
        hash = times_h(hash ^ State::load(&part[at], bytes));
      }
    }
    return hash;
  }

 private:
  std::array<std::array<State, 16>, 2 * block_bytes> tables_;
};

inline void encrypt_gcm(const Aes& aes, const Message& message) {
  const Ghash ghash(aes({}));
  const State first = message.iv.size() == 12 ? State::load(message.iv.data(), 12) ^ State::of(0, 1)
                                              : ghash({}, message.iv);
  State counter = first;
  each_block(message, [&](State text) {
    counter.increment(1);
    return text ^ aes(counter);
  });
  (ghash(message.additional_data, {message.out, message.bytes}) ^ aes(first))
      .store(message.tag.data(), message.tag.size());
}

}  // namespace aesbench::portable
