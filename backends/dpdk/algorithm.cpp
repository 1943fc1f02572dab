#include "dpdk/algorithm.hpp"

#include <fmt/format.h>

#include <cstring>
#include <map>

#include "dpdk/operation.hpp"

namespace aesbench::dpdk {
namespace {

const std::map<Mode, rte_crypto_cipher_algorithm>& cipher_algorithms() {
  static const std::map<Mode, rte_crypto_cipher_algorithm> all = {
      {Mode::ecb, RTE_CRYPTO_CIPHER_AES_ECB},
      {Mode::cbc, RTE_CRYPTO_CIPHER_AES_CBC},
      {Mode::ctr, RTE_CRYPTO_CIPHER_AES_CTR},
      {Mode::xts, RTE_CRYPTO_CIPHER_AES_XTS},
      {Mode::cbc_hmac_sha256, RTE_CRYPTO_CIPHER_AES_CBC}};
  return all;
}

const std::map<Mode, rte_crypto_aead_algorithm>& aead_algorithms() {
  static const std::map<Mode, rte_crypto_aead_algorithm> all = {
      {Mode::gcm, RTE_CRYPTO_AEAD_AES_GCM},
      {Mode::ccm, RTE_CRYPTO_AEAD_AES_CCM},
      {Mode::chacha20_poly1305, RTE_CRYPTO_AEAD_CHACHA20_POLY1305}};
  return all;
}

std::uint16_t cipher_key_bytes(Cipher cipher) {
  return cipher.key_bytes() - cipher.info().mac_key_bytes;
}

// Of the cipher itself, or null.
const rte_cryptodev_symmetric_capability* capability_of(const CryptoDevice& device, Mode mode) {
  rte_cryptodev_sym_capability_idx wanted{};
  if (form_of(mode) == Form::aead) {
    wanted.type = RTE_CRYPTO_SYM_XFORM_AEAD;
    wanted.algo.aead = aead_algorithms().at(mode);
  } else {
    wanted.type = RTE_CRYPTO_SYM_XFORM_CIPHER;
    wanted.algo.cipher = cipher_algorithms().at(mode);
  }
  return rte().cryptodev_sym_capability_get(device.id(), &wanted);
}

// Null also if it cannot follow a cipher in one operation.
const rte_cryptodev_symmetric_capability* capability_of_hmac(const CryptoDevice& device) {
  if (!device.has(RTE_CRYPTODEV_FF_SYM_OPERATION_CHAINING)) return nullptr;
  rte_cryptodev_sym_capability_idx wanted{};
  wanted.type = RTE_CRYPTO_SYM_XFORM_AUTH;
  wanted.algo.auth = RTE_CRYPTO_AUTH_SHA256_HMAC;
  return rte().cryptodev_sym_capability_get(device.id(), &wanted);
}

bool takes(const CryptoDevice& device, Cipher cipher, const Lengths& lengths) {
  if (lengths.iv > most_iv_bytes || lengths.additional_data > UINT16_MAX) return false;
  const auto* capability = capability_of(device, cipher.mode);
  const std::uint16_t key_bytes = cipher_key_bytes(cipher);
  if (form_of(cipher.mode) == Form::aead) {
    return rte().cryptodev_sym_capability_check_aead(capability, key_bytes, lengths.tag,
                                                     lengths.additional_data, lengths.iv) == 0;
  }
  if (rte().cryptodev_sym_capability_check_cipher(capability, key_bytes, lengths.iv) != 0) {
    return false;
  }
  return form_of(cipher.mode) == Form::cipher ||
         rte().cryptodev_sym_capability_check_auth(
             capability_of_hmac(device), cipher.info().mac_key_bytes, lengths.tag, 0) == 0;
}

std::string in_words(const rte_crypto_param_range& range) {
  if (range.min == range.max) return fmt::format("{} B", range.min);
  const std::string steps =
      range.increment > 1 ? fmt::format(" in steps of {}", range.increment) : "";
  return fmt::format("{} to {} B{}", range.min, range.max, steps);
}

// All of it: braces would clear only the first member of its union.
rte_crypto_sym_xform blank_transform() {
  rte_crypto_sym_xform transform;
  std::memset(&transform, 0, sizeof transform);
  return transform;
}

rte_crypto_sym_xform aead_transform(Cipher cipher, bool encrypting, Bytes key,
                                    const Lengths& lengths) {
  rte_crypto_sym_xform transform = blank_transform();
  transform.type = RTE_CRYPTO_SYM_XFORM_AEAD;
  transform.aead.op = encrypting ? RTE_CRYPTO_AEAD_OP_ENCRYPT : RTE_CRYPTO_AEAD_OP_DECRYPT;
  transform.aead.algo = aead_algorithms().at(cipher.mode);
  transform.aead.key.data = key.data();
  transform.aead.key.length = key.size();
  transform.aead.iv.offset = iv_offset;
  transform.aead.iv.length = lengths.iv;
  transform.aead.digest_length = lengths.tag;
  transform.aead.aad_length = lengths.additional_data;
  return transform;
}

rte_crypto_sym_xform cipher_transform(Cipher cipher, bool encrypting, Bytes key) {
  rte_crypto_sym_xform transform = blank_transform();
  transform.type = RTE_CRYPTO_SYM_XFORM_CIPHER;
  transform.cipher.op = encrypting ? RTE_CRYPTO_CIPHER_OP_ENCRYPT : RTE_CRYPTO_CIPHER_OP_DECRYPT;
  transform.cipher.algo = cipher_algorithms().at(cipher.mode);
  transform.cipher.key.data = key.data();
  transform.cipher.key.length = key.size();
  transform.cipher.iv.offset = iv_offset;
  transform.cipher.iv.length = cipher.iv_bytes();
  return transform;
}

rte_crypto_sym_xform hmac_transform(bool encrypting, Bytes key, const Lengths& lengths) {
  rte_crypto_sym_xform transform = blank_transform();
  transform.type = RTE_CRYPTO_SYM_XFORM_AUTH;
  transform.auth.op = encrypting ? RTE_CRYPTO_AUTH_OP_GENERATE : RTE_CRYPTO_AUTH_OP_VERIFY;
  transform.auth.algo = RTE_CRYPTO_AUTH_SHA256_HMAC;
  transform.auth.key.data = key.data();
  transform.auth.key.length = key.size();
  transform.auth.digest_length = lengths.tag;
  return transform;
}

}  // namespace

Form form_of(Mode mode) {
  if (info_of(mode).hashes_packet) return Form::cipher_and_hash;
  return Cipher{mode}.authenticates() ? Form::aead : Form::cipher;
}

std::vector<Mode> known_modes() {
  std::vector<Mode> modes = all_modes();
  std::erase_if(modes, [](Mode mode) {
    return !cipher_algorithms().contains(mode) && !aead_algorithms().contains(mode);
  });
  return modes;
}

std::string why_device_lacks(const CryptoDevice& device, Cipher cipher) {
  const auto* capability = capability_of(device, cipher.mode);
  const Form form = form_of(cipher.mode);
  if (capability == nullptr ||
      (form == Form::cipher_and_hash && capability_of_hmac(device) == nullptr)) {
    return fmt::format("{} does not offer {}", device.name(), to_string(cipher.mode));
  }
  // Any lengths that it has will do, so that only the key's is in question.
  Lengths lengths{cipher.iv_bytes(), 0, 0};
  if (form == Form::aead) {
    const auto& aead = capability->aead;
    lengths = {aead.iv_size.min, aead.aad_size.min, aead.digest_size.min};
  } else if (form == Form::cipher_and_hash) {
    lengths.tag = capability_of_hmac(device)->auth.digest_size.min;
  }
  if (takes(device, cipher, lengths)) return "";
  return fmt::format("{} does not offer {} with this key size", device.name(),
                     to_string(cipher.mode));
}

std::string why_device_lacks(const CryptoDevice& device, Cipher cipher, const Lengths& lengths) {
  if (form_of(cipher.mode) == Form::cipher || takes(device, cipher, lengths)) return "";
  if (form_of(cipher.mode) == Form::cipher_and_hash) {
    return fmt::format("{} takes an HMAC tag of {}, and under 64 KiB of additional data",
                       device.name(), in_words(capability_of_hmac(device)->auth.digest_size));
  }
  auto aead = capability_of(device, cipher.mode)->aead;
  aead.iv_size.max = std::min<std::uint16_t>(aead.iv_size.max, most_iv_bytes);
  return fmt::format("{} takes {} with an IV of {}, additional data of {} and a tag of {}",
                     device.name(), to_string(cipher.mode), in_words(aead.iv_size),
                     in_words(aead.aad_size), in_words(aead.digest_size));
}

void* create_session(const CryptoDevice& device, Cipher cipher, Direction direction, Bytes key,
                     const Lengths& lengths, rte_mempool* pool) {
  const bool encrypting = direction == Direction::encrypt;
  const Form form = form_of(cipher.mode);
  const std::size_t own_bytes = cipher_key_bytes(cipher);
  rte_crypto_sym_xform first = form == Form::aead
                                   ? aead_transform(cipher, encrypting, key, lengths)
                                   : cipher_transform(cipher, encrypting, key.first(own_bytes));
  rte_crypto_sym_xform second = blank_transform();
  if (form == Form::cipher_and_hash) {
    second = hmac_transform(encrypting, key.subspan(own_bytes), lengths);
    // The hash is of the ciphertext, so it comes first when decrypting.
    if (!encrypting) std::swap(first, second);
    first.next = &second;
  }
  return rte().cryptodev_sym_session_create(device.id(), &first, pool);
}

}  // namespace aesbench::dpdk
