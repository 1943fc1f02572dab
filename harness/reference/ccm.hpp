// SP 800-38C.
#pragma once

#include "reference/aes.hpp"

namespace aesbench::portable {

inline void append_number(std::vector<std::uint8_t>& to, std::uint64_t number, std::size_t bytes) {
  while (bytes-- > 0) to.push_back(static_cast<std::uint8_t>(number >> 8 * bytes));
}

// A byte of flags, the nonce, and a number in the room that is left.
inline State ccm_block(unsigned flags, Bytes nonce, std::uint64_t number) {
  const std::size_t number_bytes = block_bytes - 1 - nonce.size();
  std::vector<std::uint8_t> block = {static_cast<std::uint8_t>(flags | (number_bytes - 1))};
  block.insert(block.end(), nonce.begin(), nonce.end());
  append_number(block, number, number_bytes);
  return State::load(block.data());
}

// The additional data, behind its length in the shortest of three forms.
inline std::vector<std::uint8_t> ccm_header(Bytes extra) {
  std::vector<std::uint8_t> header;
  const std::uint64_t bytes = extra.size();
  if (bytes == 0) return header;
  if (bytes >= 0xff00) append_number(header, bytes >> 32 == 0 ? 0xfffe : 0xffff, 2);
  append_number(header, bytes, bytes < 0xff00 ? 2 : bytes >> 32 == 0 ? 4 : 8);
  header.insert(header.end(), extra.begin(), extra.end());
  return header;
}

inline void encrypt_ccm(const Aes& aes, const Message& message) {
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

}  // namespace aesbench::portable
