// FIPS 197 and SP 800-38A, C, D and E, in the standards' own big-endian order.
#include <algorithm>
#include <bit>

#include "pass/reference.hpp"

namespace aesbench {
namespace {

constexpr unsigned times_two(unsigned byte) { return (byte << 1) ^ (byte >= 0x80 ? 0x11b : 0); }

// Each entry is the column 2s, s, s, 3s for one S-box output s.
constexpr std::array<std::uint32_t, 256> columns = [] {
  std::array<unsigned, 255> powers{1};
  for (int i = 1; i < 255; ++i) powers[i] = powers[i - 1] ^ times_two(powers[i - 1]);
  std::array<std::uint32_t, 256> table{};
  const auto enter = [&](unsigned byte, unsigned inverse) {
    const unsigned spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    const unsigned s = (spread ^ spread >> 8 ^ 0x63) & 0xff;
    table[byte] = times_two(s) << 24 | s << 16 | s << 8 | (times_two(s) ^ s);
  };
  enter(0, 0);
  for (int i = 0; i < 255; ++i) enter(powers[i], powers[(255 - i) % 255]);
  return table;
}();

std::uint32_t substituted(std::uint32_t word, int shift) {
  return (columns[word >> shift & 0xff] >> 8 & 0xff) << shift;
}

// 128 bits as four big-endian words.
struct State {
  std::array<std::uint32_t, 4> words{};

  // Fewer than 16 bytes are padded with zeros.
  static State load(const std::uint8_t* from, std::size_t bytes = block_bytes) {
    Block block{};
    std::copy_n(from, bytes, block.begin());
    State state{std::bit_cast<decltype(words)>(block)};
    for (std::uint32_t& word : state.words) word = __builtin_bswap32(word);
    return state;
  }
  static State of(std::uint64_t high, std::uint64_t low) {
    return {{std::uint32_t(high >> 32), std::uint32_t(high), std::uint32_t(low >> 32),
             std::uint32_t(low)}};
  }
  Block bytes() const {
    State swapped = *this;
    for (std::uint32_t& word : swapped.words) word = __builtin_bswap32(word);
    return std::bit_cast<Block>(swapped.words);
  }
  void store(std::uint8_t* to, std::size_t count = block_bytes) const {
    std::copy_n(bytes().begin(), count, to);
  }
  State operator^(State other) const {
    for (int i = 0; i < 4; ++i) other.words[i] ^= words[i];
    return other;
  }
  void increment(int counting_words) {
    for (int i = 3; i >= 4 - counting_words && ++words[i] == 0;) --i;
  }
};

class Aes {
 public:
  explicit Aes(Bytes key) : rounds_(key.size() / 4 + 6) {
    const std::size_t key_words = key.size() / 4;
    const auto sub_word = [](std::uint32_t w) {
      return substituted(w, 24) | substituted(w, 16) | substituted(w, 8) | substituted(w, 0);
    };
    for (std::size_t i = 0; i < key_words; ++i) keys_[i] = State::load(&key[4 * i], 4).words[0];
    unsigned constant = 1;
    for (std::size_t i = key_words; i < 4 * (rounds_ + 1); ++i) {
      std::uint32_t word = keys_[i - 1];
      if (i % key_words == 0) {
        word = sub_word(std::rotl(word, 8)) ^ constant << 24;
        constant = times_two(constant);
      } else if (key_words > 6 && i % key_words == 4) {
        word = sub_word(word);
      }
      keys_[i] = keys_[i - key_words] ^ word;
    }
  }

  State operator()(State state) const {
    const auto mixed = [](std::uint32_t word, int shift) {
      return std::rotl(columns[word >> shift & 0xff], shift + 8);
    };
    for (int i = 0; i < 4; ++i) state.words[i] ^= keys_[i];
    for (std::size_t round = 1; round < rounds_; ++round) state = step(state, round, mixed);
    return step(state, rounds_, substituted);
  }

 private:
  template <typename Lookup>
  State step(const State& state, std::size_t round, Lookup lookup) const {
    const auto column = [&](int i) {
      const auto& w = state.words;
      return lookup(w[i], 24) ^ lookup(w[(i + 1) % 4], 16) ^ lookup(w[(i + 2) % 4], 8) ^
             lookup(w[(i + 3) % 4], 0) ^ keys_[4 * round + i];
    };
    return {{column(0), column(1), column(2), column(3)}};
  }

  std::size_t rounds_;
  std::array<std::uint32_t, 60> keys_{};
};

template <typename Step>
void each_block(const Message& message, Step step) {
  for (std::size_t at = 0; at < message.bytes; at += block_bytes) {
    if (const std::size_t left = message.bytes - at; left < block_bytes) {
      step(State::load(message.in + at, left)).store(message.out + at, left);
    } else {
      step(State::load(message.in + at)).store(message.out + at);
    }
  }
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
        auto& w = power.words;
        w = {w[0] >> 1 ^ (w[3] & 1) * 0xe1000000, w[1] >> 1 | w[0] << 31, w[2] >> 1 | w[1] << 31,
             w[3] >> 1 | w[2] << 31};
      }
    }
  }

  State operator()(Bytes first, Bytes second) const {
    State hash;
    const Block lengths = State::of(8ULL * first.size(), 8ULL * second.size()).bytes();
    for (const Bytes part : {first, second, Bytes(lengths)}) {
      for (std::size_t at = 0; at < part.size(); at += block_bytes) {
        const std::size_t bytes = std::min(block_bytes, part.size() - at);
        const Block factor = (hash ^ State::load(&part[at], bytes)).bytes();
        hash = {};
        for (std::size_t i = 0; i < block_bytes; ++i) {
          hash = hash ^ tables_[2 * i][factor[i] >> 4] ^ tables_[2 * i + 1][factor[i] & 15];
        }
      }
    }
    return hash;
  }

 private:
  std::array<std::array<State, 16>, 2 * block_bytes> tables_;
};

void encrypt_gcm(const Aes& aes, const Message& message) {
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

void append_number(std::vector<std::uint8_t>& to, std::uint64_t number, std::size_t bytes) {
  while (bytes-- > 0) to.push_back(static_cast<std::uint8_t>(number >> 8 * bytes));
}

// A byte of flags, the nonce, and a number in the room that is left.
State ccm_block(unsigned flags, Bytes nonce, std::uint64_t number) {
  const std::size_t number_bytes = block_bytes - 1 - nonce.size();
  std::vector<std::uint8_t> block = {static_cast<std::uint8_t>(flags | (number_bytes - 1))};
  block.insert(block.end(), nonce.begin(), nonce.end());
  append_number(block, number, number_bytes);
  return State::load(block.data());
}

// The additional data, behind its length in the shortest of three forms.
std::vector<std::uint8_t> ccm_header(Bytes extra) {
  std::vector<std::uint8_t> header;
  const std::uint64_t bytes = extra.size();
  if (bytes == 0) return header;
  if (bytes >= 0xff00) append_number(header, bytes >> 32 == 0 ? 0xfffe : 0xffff, 2);
  append_number(header, bytes, bytes < 0xff00 ? 2 : bytes >> 32 == 0 ? 4 : 8);
  header.insert(header.end(), extra.begin(), extra.end());
  return header;
}

void encrypt_ccm(const Aes& aes, const Message& message) {
  const std::vector<std::uint8_t> header = ccm_header(message.additional_data);
  const unsigned flags = (header.empty() ? 0 : 0x40) | (message.tag.size() - 2) / 2 << 3;
  State mac = aes(ccm_block(flags, message.iv, message.bytes));
  for (std::size_t at = 0; at < header.size(); at += block_bytes) {
    mac = aes(mac ^ State::load(&header[at], std::min(block_bytes, header.size() - at)));
  }
  const State first = ccm_block(0, message.iv, 0);
  State counter = first;
  each_block(message, [&](State text) {
    mac = aes(mac ^ text);
    counter.increment(2);
    return text ^ aes(counter);
  });
  (mac ^ aes(first)).store(message.tag.data(), message.tag.size());
}

void encrypt_xts(const Aes& aes, Block tweak, Message message) {
  const auto step = [&](State text) {
    const State mask = State::load(tweak.data());
    unsigned carry = 0;
    for (std::uint8_t& byte : tweak) {
      carry |= byte << 1;
      byte = static_cast<std::uint8_t>(carry);
      carry >>= 8;
    }
    tweak[0] ^= carry * 0x87;
    return aes(text ^ mask) ^ mask;
  };
  const std::size_t tail = message.bytes % block_bytes;
  message.bytes -= tail;
  each_block(message, step);
  if (tail == 0) return;
  std::uint8_t* last = message.out + message.bytes - block_bytes;
  std::copy_n(last, tail, last + block_bytes);
  std::copy_n(message.in + message.bytes, tail, last);
  step(State::load(last)).store(last);
}

}  // namespace

void portable_reference(Cipher cipher, Bytes key, const Message& message) {
  const Aes aes(key.first(cipher.key_bits / 8));
  State chain = State::load(message.iv.data(), std::min(message.iv.size(), block_bytes));
  switch (cipher.mode) {
    case Mode::ecb:
      return each_block(message, aes);
    case Mode::cbc:
      return each_block(message, [&](State text) { return chain = aes(text ^ chain); });
    case Mode::cfb:
      return each_block(message, [&](State text) { return chain = text ^ aes(chain); });
    case Mode::ofb:
      return each_block(message, [&](State text) { return text ^ (chain = aes(chain)); });
    case Mode::ctr:
      return each_block(message, [&](State text) {
        text = text ^ aes(chain);
        chain.increment(4);
        return text;
      });
    case Mode::xts:
      return encrypt_xts(aes, Aes(key.last(key.size() / 2))(chain).bytes(), message);
    case Mode::gcm:
      return encrypt_gcm(aes, message);
    case Mode::ccm:
      return encrypt_ccm(aes, message);
  }
}

}  // namespace aesbench
