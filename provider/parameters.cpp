#include "parameters.hpp"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include <algorithm>

namespace aesbench::provider {
namespace {

void require_valid(bool valid, const char* name) {
  if (!valid) throw InputError(std::string("invalid ") + name);
}

void put_bytes(OSSL_PARAM* param, Bytes bytes) {
  const auto set = param->data_type == OSSL_PARAM_OCTET_PTR ? OSSL_PARAM_set_octet_ptr
                                                            : OSSL_PARAM_set_octet_string;
  require_valid(set(param, bytes.data(), bytes.size()) == 1, param->key);
}

void put_bytes(OSSL_PARAM* params, const char* name, Bytes bytes) {
  if (OSSL_PARAM* param = OSSL_PARAM_locate(params, name)) put_bytes(param, bytes);
}

void put_lengths(OSSL_PARAM* params, Cipher cipher, std::size_t iv_bytes) {
  put_number(params, OSSL_CIPHER_PARAM_KEYLEN, cipher.key_bytes());
  put_number(params, OSSL_CIPHER_PARAM_IVLEN, iv_bytes);
}

std::optional<std::size_t> given_number(const OSSL_PARAM* params, const char* name) {
  const OSSL_PARAM* param = OSSL_PARAM_locate_const(params, name);
  if (param == nullptr) return std::nullopt;
  std::size_t value = 0;
  require_valid(OSSL_PARAM_get_size_t(param, &value) == 1, name);
  return value;
}

Output bytes_of(const OSSL_PARAM& param, std::size_t bytes) {
  require_valid(param.data_type == OSSL_PARAM_OCTET_STRING && param.data != nullptr, param.key);
  return {static_cast<std::uint8_t*>(param.data), bytes};
}

std::optional<Bytes> given_bytes(const OSSL_PARAM* params, const char* name) {
  const OSSL_PARAM* param = OSSL_PARAM_locate_const(params, name);
  if (param == nullptr) return std::nullopt;
  return bytes_of(*param, param->data_size);
}

unsigned evp_mode(Mode mode) {
  switch (mode) {
    case Mode::ecb:
      return EVP_CIPH_ECB_MODE;
    case Mode::cbc:
      return EVP_CIPH_CBC_MODE;
    case Mode::ctr:
      return EVP_CIPH_CTR_MODE;
    case Mode::xts:
      return EVP_CIPH_XTS_MODE;
    case Mode::gcm:
      return EVP_CIPH_GCM_MODE;
    default:
      throw Unsupported("the provider has no " + to_string(mode));
  }
}

}  // namespace

void put_number(OSSL_PARAM* params, const char* name, std::size_t value) {
  OSSL_PARAM* param = OSSL_PARAM_locate(params, name);
  require_valid(param == nullptr || OSSL_PARAM_set_size_t(param, value) == 1, name);
}

void put_text(OSSL_PARAM* params, const char* name, const char* text) {
  OSSL_PARAM* param = OSSL_PARAM_locate(params, name);
  require_valid(param == nullptr || OSSL_PARAM_set_utf8_ptr(param, text) == 1, name);
}

void get_parameters(Cipher cipher, OSSL_PARAM* params) {
  put_lengths(params, cipher, cipher.iv_bytes());
  put_number(params, OSSL_CIPHER_PARAM_MODE, evp_mode(cipher.mode));
  put_number(params, OSSL_CIPHER_PARAM_BLOCK_SIZE, cipher.whole_blocks() ? block_bytes : 1);
  put_number(params, OSSL_CIPHER_PARAM_AEAD, cipher.authenticates());
  put_number(params, OSSL_CIPHER_PARAM_CUSTOM_IV, !cipher.streams());
}

void get_parameters(CipherState& state, OSSL_PARAM* params) {
  if (TlsRecords* records = state.tls_records()) return records->get(params);
  const std::size_t iv_bytes = state.cipher().iv_bytes();
  put_lengths(params, state.cipher(), iv_bytes);
  put_number(params, OSSL_CIPHER_PARAM_PADDING, state.padding());
  put_number(params, OSSL_CIPHER_PARAM_NUM, state.keystream_used());
  put_bytes(params, OSSL_CIPHER_PARAM_IV, Bytes(state.first_iv()).first(iv_bytes));
  put_bytes(params, OSSL_CIPHER_PARAM_UPDATED_IV, Bytes(state.current_iv()).first(iv_bytes));
}

void get_parameters(XtsState& state, OSSL_PARAM* params) {
  put_lengths(params, state.cipher(), block_bytes);
  put_bytes(params, OSSL_CIPHER_PARAM_IV, state.tweak());
  put_bytes(params, OSSL_CIPHER_PARAM_UPDATED_IV, state.tweak());
}

void get_parameters(GcmState& state, OSSL_PARAM* params) {
  put_lengths(params, state.cipher(), state.iv_length());
  put_number(params, OSSL_CIPHER_PARAM_AEAD_TAGLEN, state.tag_length());
  put_number(params, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, block_bytes);
  for (const char* name : {OSSL_CIPHER_PARAM_IV, OSSL_CIPHER_PARAM_UPDATED_IV}) {
    if (OSSL_PARAM* param = OSSL_PARAM_locate(params, name)) put_bytes(param, state.iv());
  }
  if (OSSL_PARAM* param = OSSL_PARAM_locate(params, OSSL_CIPHER_PARAM_AEAD_TAG)) {
    put_bytes(param, state.made_tag(param->data_size));
  }
  if (const OSSL_PARAM* param = OSSL_PARAM_locate(params, OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN)) {
    // Any length but a part of the IV's means all of it.
    const bool is_part = param->data_size > 0 && param->data_size < state.iv_length();
    state.take_next_iv(bytes_of(*param, is_part ? param->data_size : state.iv_length()));
  }
}

void set_parameters(CipherState& state, const OSSL_PARAM* params) {
  for (const char* name : {OSSL_CIPHER_PARAM_TLS_VERSION, OSSL_CIPHER_PARAM_TLS_MAC_SIZE}) {
    if (given_number(params, name).value_or(0) != 0) state.switch_to_tls_records();
  }
  if (TlsRecords* records = state.tls_records()) return records->set(params);
  if (const auto padding = given_number(params, OSSL_CIPHER_PARAM_PADDING)) {
    state.set_padding(*padding != 0);
  }
  if (const auto used = given_number(params, OSSL_CIPHER_PARAM_NUM))
    state.set_keystream_used(*used);
}

void set_parameters(XtsState& state, const OSSL_PARAM* params) {
  const std::size_t key_bytes = state.cipher().key_bytes();
  require(given_number(params, OSSL_CIPHER_PARAM_KEYLEN).value_or(key_bytes) == key_bytes,
          "invalid key length");
}

void set_parameters(GcmState& state, const OSSL_PARAM* params) {
  if (const auto tag = given_bytes(params, OSSL_CIPHER_PARAM_AEAD_TAG))
    state.set_expected_tag(*tag);
  if (const auto bytes = given_number(params, OSSL_CIPHER_PARAM_AEAD_IVLEN)) {
    state.set_iv_length(*bytes);
  }
  if (const auto header = given_bytes(params, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD)) {
    state.set_record_header(*header);
  }
  if (const auto* param = OSSL_PARAM_locate_const(params, OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED)) {
    const bool is_whole = param->data_size == SIZE_MAX;
    state.set_fixed_iv(bytes_of(*param, is_whole ? state.iv_length() : param->data_size));
  }
  if (const auto end = given_bytes(params, OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV)) {
    state.set_received_iv(*end);
  }
}

const OSSL_PARAM* parameters_of_a_cipher() {
  static const OSSL_PARAM list[] = {OSSL_PARAM_uint(OSSL_CIPHER_PARAM_MODE, nullptr),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, nullptr),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, nullptr),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_BLOCK_SIZE, nullptr),
                                    OSSL_PARAM_int(OSSL_CIPHER_PARAM_AEAD, nullptr),
                                    OSSL_PARAM_int(OSSL_CIPHER_PARAM_CUSTOM_IV, nullptr),
                                    OSSL_PARAM_END};
  return list;
}

const OSSL_PARAM* readable_parameters(Mode mode) {
  const OSSL_PARAM key_length = OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, nullptr);
  const OSSL_PARAM iv_length = OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, nullptr);
  const OSSL_PARAM iv = OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_IV, nullptr, 0);
  const OSSL_PARAM updated_iv = OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, nullptr, 0);
  static const OSSL_PARAM of_gcm[] = {
      key_length,
      iv_length,
      iv,
      updated_iv,
      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TAGLEN, nullptr),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, nullptr, 0),
      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, nullptr),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN, nullptr, 0),
      OSSL_PARAM_END};
  static const OSSL_PARAM of_xts[] = {key_length, iv_length, iv, updated_iv, OSSL_PARAM_END};
  static const OSSL_PARAM of_others[] = {
      key_length,
      iv_length,
      iv,
      updated_iv,
      OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, nullptr),
      OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, nullptr),
      OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, nullptr, 0),
      OSSL_PARAM_END};
  if (Cipher{mode}.authenticates()) return of_gcm;
  return info_of(mode).for_disks ? of_xts : of_others;
}

const OSSL_PARAM* writable_parameters(Mode mode) {
  static const OSSL_PARAM of_gcm[] = {
      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_IVLEN, nullptr),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, nullptr, 0),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD, nullptr, 0),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED, nullptr, 0),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV, nullptr, 0),
      OSSL_PARAM_END};
  static const OSSL_PARAM of_xts[] = {OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, nullptr),
                                      OSSL_PARAM_END};
  static const OSSL_PARAM of_others[] = {OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, nullptr),
                                         OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, nullptr),
                                         OSSL_PARAM_uint(OSSL_CIPHER_PARAM_TLS_VERSION, nullptr),
                                         OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, nullptr),
                                         OSSL_PARAM_END};
  if (Cipher{mode}.authenticates()) return of_gcm;
  return info_of(mode).for_disks ? of_xts : of_others;
}

}  // namespace aesbench::provider
