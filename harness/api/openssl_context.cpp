#include "api/openssl_context.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <climits>

#include "aesbench/burst.hpp"
#include "aesbench/private_openssl.hpp"

namespace aesbench {
namespace {

class OpensslContext final : public Context {
 public:
  OpensslContext(Cipher cipher, Direction direction, Bytes key)
      : cipher_(cipher),
        encrypting_(direction == Direction::encrypt),
        key_(key.begin(), key.end()) {
    const std::unique_ptr<EVP_CIPHER, decltype(&EVP_CIPHER_free)> algorithm(
        EVP_CIPHER_fetch(private_openssl(), to_string(cipher).c_str(), nullptr), EVP_CIPHER_free);
    require(algorithm && context_);
    require(EVP_CipherInit_ex2(context_.get(), algorithm.get(), key.data(), nullptr,
                               encrypting_ ? 1 : 0, nullptr) == 1);
    if (cipher.whole_blocks()) EVP_CIPHER_CTX_set_padding(context_.get(), 0);
  }
  ~OpensslContext() override { OPENSSL_cleanse(key_.data(), key_.size()); }

  void start(const Block& iv) override { init(nullptr, iv.data()); }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    constexpr std::size_t max_call_bytes = 1 << 30;  // EVP counts in int
    for (std::size_t done = 0; done < bytes; done += max_call_bytes) {
      const auto length = static_cast<int>(std::min(max_call_bytes, bytes - done));
      int written = 0;
      require(EVP_CipherUpdate(context_.get(), out != nullptr ? out + done : nullptr, &written,
                               in + done, length) == 1);
    }
  }

  bool process_whole(const Message& message) override {
    if (cipher_.mode == Mode::ccm) return process_ccm(message);
    const bool has_tag = cipher_.authenticates();
    if (has_tag) control(EVP_CTRL_AEAD_SET_IVLEN, message.iv.size(), nullptr);
    init(nullptr, message.iv.data());
    if (has_tag) process(message.additional_data.data(), nullptr, message.additional_data.size());
    process(message.in, message.out, message.bytes);
    if (!has_tag) return true;
    if (!encrypting_) control(EVP_CTRL_AEAD_SET_TAG, message.tag.size(), message.tag.data());
    // OpenSSL holds back the last partial block of some modes until now.
    Block tail{};
    int tail_bytes = 0;
    const bool finished = EVP_CipherFinal_ex(context_.get(), tail.data(), &tail_bytes) == 1;
    std::copy_n(tail.begin(), tail_bytes, message.out + message.bytes - tail_bytes);
    if (encrypting_) control(EVP_CTRL_AEAD_GET_TAG, message.tag.size(), message.tag.data());
    return finished;
  }

 private:
  // OpenSSL wants the lengths of IV and tag before the key, and each part in one call.
  bool process_ccm(const Message& message) {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (std::max(bytes, extra.size()) > INT_MAX) {
      throw Unsupported("OpenSSL takes under 2 GiB in a CCM message");
    }
    const auto update = [&](std::uint8_t* to, const std::uint8_t* from, std::size_t count) {
      int written = 0;
      return EVP_CipherUpdate(context_.get(), to, &written, from, static_cast<int>(count)) == 1;
    };
    control(EVP_CTRL_AEAD_SET_IVLEN, iv.size(), nullptr);
    control(EVP_CTRL_AEAD_SET_TAG, tag.size(), encrypting_ ? nullptr : tag.data());
    init(key_.data(), iv.data());
    require(update(nullptr, nullptr, bytes));
    require(extra.empty() || update(nullptr, extra.data(), extra.size()));
    Block none{};  // a null pointer would mean another step
    const bool authentic = bytes > 0 ? update(out, in, bytes) : update(none.data(), none.data(), 0);
    require(authentic || !encrypting_);
    if (encrypting_) control(EVP_CTRL_AEAD_GET_TAG, tag.size(), tag.data());
    return authentic;
  }

  void require(bool worked) const {
    if (!worked) throw Error("the reference, OpenSSL, could not run " + to_string(cipher_));
  }

  void init(const std::uint8_t* key, const std::uint8_t* iv) {
    constexpr int same_direction = -1;
    require(EVP_CipherInit_ex2(context_.get(), nullptr, key, iv, same_direction, nullptr) == 1);
  }

  void control(int what, std::size_t bytes, void* data) {
    require(EVP_CIPHER_CTX_ctrl(context_.get(), what, static_cast<int>(bytes), data) == 1);
  }

  Cipher cipher_;
  bool encrypting_;
  std::vector<std::uint8_t> key_;
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

// From its two parts, since OpenSSL's cipher of this name has TLS's order.
class CbcHmacContext final : public WholeMessages {
 public:
  CbcHmacContext(Cipher cipher, Direction direction, Bytes key)
      : cbc_({Mode::cbc, cipher.key_bits}, direction, key.first(cipher.key_bits / 8)),
        encrypting_(direction == Direction::encrypt) {
    const std::unique_ptr<EVP_MAC, decltype(&EVP_MAC_free)> hmac(
        EVP_MAC_fetch(private_openssl(), "HMAC", nullptr), EVP_MAC_free);
    require(hmac != nullptr);
    mac_.reset(EVP_MAC_CTX_new(hmac.get()));
    char digest[] = "SHA256";
    const OSSL_PARAM parameters[] = {OSSL_PARAM_construct_utf8_string("digest", digest, 0),
                                     OSSL_PARAM_construct_end()};
    const Bytes mac_key = key.last(cipher.info().mac_key_bytes);
    require(mac_ && EVP_MAC_init(mac_.get(), mac_key.data(), mac_key.size(), parameters) == 1);
  }

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (!encrypting_ && CRYPTO_memcmp(mac_of(message, in).data(), tag.data(), tag.size()) != 0) {
      return false;
    }
    cbc_.start(iv_block(message));
    cbc_.process(in, out, bytes);
    if (encrypting_) std::copy_n(mac_of(message, out).begin(), tag.size(), tag.begin());
    return true;
  }

 private:
  static void require(bool worked) {
    if (!worked) throw Error("the reference, OpenSSL, could not run HMAC-SHA256");
  }

  std::array<std::uint8_t, 32> mac_of(const Message& message, const std::uint8_t* ciphertext) {
    require(EVP_MAC_init(mac_.get(), nullptr, 0, nullptr) == 1);
    for (const Bytes part :
         {message.additional_data, message.iv, Bytes(ciphertext, message.bytes)}) {
      require(EVP_MAC_update(mac_.get(), part.data(), part.size()) == 1);
    }
    std::array<std::uint8_t, 32> mac{};
    std::size_t written = 0;
    require(EVP_MAC_final(mac_.get(), mac.data(), &written, mac.size()) == 1);
    return mac;
  }

  OpensslContext cbc_;
  bool encrypting_;
  std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)> mac_{nullptr, EVP_MAC_CTX_free};
};

}  // namespace

OSSL_LIB_CTX* private_openssl() {
  static OSSL_LIB_CTX* const library = OSSL_LIB_CTX_new();
  return library;
}

std::unique_ptr<Context> openssl_context(Cipher cipher, Direction direction, Bytes key) {
  if (cipher.mode == Mode::gcm_siv) return openssl_gcm_siv(cipher, direction, key);
  if (cipher.mode == Mode::cbc_hmac_sha256) {
    return std::make_unique<CbcHmacContext>(cipher, direction, key);
  }
  return std::make_unique<OpensslContext>(cipher, direction, key);
}

}  // namespace aesbench
