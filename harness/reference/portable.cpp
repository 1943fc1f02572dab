// Every mode from its standard, plainly. The modes of SP 800-38A and 38E are here.
#include "reference/adiantum.hpp"
#include "reference/ccm.hpp"
#include "reference/chacha20_poly1305.hpp"
#include "reference/gcm_siv.hpp"
#include "reference/hmac_sha256.hpp"
#include "reference/reference.hpp"

namespace aesbench {
namespace {

using namespace portable;

void encrypt_cbc(const Aes& aes, const Message& message) {
  State chain = State::load(message.iv.data());
  each_block(message, [&](State text) { return chain = aes(text ^ chain); });
}

void encrypt_cbc_hmac_sha256(const Aes& aes, Bytes mac_key, const Message& message) {
  encrypt_cbc(aes, message);
  const Sha256::Digest mac =
      hmac_sha256(mac_key, {message.additional_data, message.iv, {message.out, message.bytes}});
  std::copy_n(mac.begin(), message.tag.size(), message.tag.begin());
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
      return encrypt_cbc(aes, message);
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
    case Mode::gcm_siv:
      return encrypt_gcm_siv(key, message);
    case Mode::cbc_hmac_sha256:
      return encrypt_cbc_hmac_sha256(aes, key.last(cipher.info().mac_key_bytes), message);
    case Mode::chacha20_poly1305:
      return encrypt_chacha20_poly1305(key, message);
    case Mode::adiantum:
      return Adiantum(key).encrypt(message);
  }
}

}  // namespace aesbench
