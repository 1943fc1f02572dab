#include "mbedtls/contexts.hpp"

#include <fmt/format.h>
#include <mbedtls/aes.h>
#include <mbedtls/ccm.h>
#include <mbedtls/chachapoly.h>
#include <mbedtls/gcm.h>
#include <mbedtls/sha256.h>
#include <mbedtls/version.h>

#include "aesbench/chain.hpp"
#include "common/cbc_hmac.hpp"

namespace aesbench::mbedtls {
namespace {

void require(int error) {
  if (error != 0) throw DeviceError(fmt::format("Mbed TLS error {:#x}", error));
}

class AesContext final : public Context {
 public:
  explicit AesContext(const Request& request)
      : mode_(request.cipher.mode),
        inverse_(uses_inverse_cipher(mode_, request.direction)),
        operation_(request.direction == Direction::encrypt ? MBEDTLS_AES_ENCRYPT
                                                           : MBEDTLS_AES_DECRYPT) {
    mbedtls_aes_init(&aes_);
    mbedtls_aes_xts_init(&xts_);
    mbedtls_gcm_init(&gcm_);
  }

  ~AesContext() override {
    mbedtls_aes_free(&aes_);
    mbedtls_aes_xts_free(&xts_);
    mbedtls_gcm_free(&gcm_);
  }

  void rekey(Bytes key) override {
    const auto bits = static_cast<unsigned>(8 * key.size());
    if (mode_ == Mode::gcm) {
      require(mbedtls_gcm_setkey(&gcm_, MBEDTLS_CIPHER_ID_AES, key.data(), bits));
    } else if (mode_ == Mode::xts) {
      require((inverse_ ? mbedtls_aes_xts_setkey_dec : mbedtls_aes_xts_setkey_enc)(
          &xts_, key.data(), bits));
    } else {
      require(
          (inverse_ ? mbedtls_aes_setkey_dec : mbedtls_aes_setkey_enc)(&aes_, key.data(), bits));
    }
  }

  void start(const Block& iv) override { iv_ = iv; }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    std::size_t offset = 0;
    Block keystream;
    switch (mode_) {
      case Mode::cbc:
        return require(mbedtls_aes_crypt_cbc(&aes_, operation_, bytes, iv_.data(), in, out));
      case Mode::ctr:
        return require(
            mbedtls_aes_crypt_ctr(&aes_, bytes, &offset, iv_.data(), keystream.data(), in, out));
      case Mode::cfb:
        return require(
            mbedtls_aes_crypt_cfb128(&aes_, operation_, bytes, &offset, iv_.data(), in, out));
      case Mode::ofb:
        return require(mbedtls_aes_crypt_ofb(&aes_, bytes, &offset, iv_.data(), in, out));
      case Mode::ecb:
        for (; offset < bytes; offset += block_bytes) {
          require(mbedtls_aes_crypt_ecb(&aes_, operation_, in + offset, out + offset));
        }
        return;
      default:
        refuse_mode(mode_);
    }
  }

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (mode_ == Mode::xts) {
      if (in == out && bytes % block_bytes != 0) {
        throw Unsupported(
            "Mbed TLS 2.28 gives wrong XTS output in place when the length is not a multiple of "
            "16");
      }
      require(mbedtls_aes_crypt_xts(&xts_, operation_, bytes, iv.data(), in, out));
    } else if (operation_ == MBEDTLS_AES_ENCRYPT) {
      require(mbedtls_gcm_crypt_and_tag(&gcm_, MBEDTLS_GCM_ENCRYPT, bytes, iv.data(), iv.size(),
                                        extra.data(), extra.size(), in, out, tag.size(),
                                        tag.data()));
    } else {
      const int error = mbedtls_gcm_auth_decrypt(&gcm_, bytes, iv.data(), iv.size(), extra.data(),
                                                 extra.size(), tag.data(), tag.size(), in, out);
      if (error == MBEDTLS_ERR_GCM_AUTH_FAILED) return false;
      require(error);
    }
    return true;
  }

 private:
  Mode mode_;
  bool inverse_;
  int operation_;
  Block iv_{};
  mbedtls_aes_context aes_;
  mbedtls_aes_xts_context xts_;
  mbedtls_gcm_context gcm_;
};

class CcmContext final : public WholeMessages {
 public:
  explicit CcmContext(const Request& request)
      : encrypting_(request.direction == Direction::encrypt) {
    mbedtls_ccm_init(&ccm_);
  }
  ~CcmContext() override { mbedtls_ccm_free(&ccm_); }

  void rekey(Bytes key) override {
    require(mbedtls_ccm_setkey(&ccm_, MBEDTLS_CIPHER_ID_AES, key.data(),
                               static_cast<unsigned>(8 * key.size())));
  }

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (extra.size() >= 0xff00) {
      throw Unsupported("in Mbed TLS, CCM's additional data must be under 65,280 bytes");
    }
    if (encrypting_) {
      require(mbedtls_ccm_encrypt_and_tag(&ccm_, bytes, iv.data(), iv.size(), extra.data(),
                                          extra.size(), in, out, tag.data(), tag.size()));
      return true;
    }
    const int error = mbedtls_ccm_auth_decrypt(&ccm_, bytes, iv.data(), iv.size(), extra.data(),
                                               extra.size(), in, out, tag.data(), tag.size());
    if (error == MBEDTLS_ERR_CCM_AUTH_FAILED) return false;
    require(error);
    return true;
  }

 private:
  bool encrypting_;
  mbedtls_ccm_context ccm_;
};

class ChachaContext final : public WholeMessages {
 public:
  explicit ChachaContext(const Request& request)
      : encrypting_(request.direction == Direction::encrypt) {
    mbedtls_chachapoly_init(&state_);
  }
  ~ChachaContext() override { mbedtls_chachapoly_free(&state_); }

  void rekey(Bytes key) override { require(mbedtls_chachapoly_setkey(&state_, key.data())); }

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (encrypting_) {
      require(mbedtls_chachapoly_encrypt_and_tag(&state_, bytes, iv.data(), extra.data(),
                                                 extra.size(), in, out, tag.data()));
      return true;
    }
    const int error = mbedtls_chachapoly_auth_decrypt(&state_, bytes, iv.data(), extra.data(),
                                                      extra.size(), tag.data(), in, out);
    if (error == MBEDTLS_ERR_CHACHAPOLY_AUTH_FAILED) return false;
    require(error);
    return true;
  }

 private:
  bool encrypting_;
  mbedtls_chachapoly_context state_;
};

#if MBEDTLS_VERSION_MAJOR >= 3
constexpr auto begin_sha256 = mbedtls_sha256_starts;
constexpr auto add_to_sha256 = mbedtls_sha256_update;
constexpr auto finish_sha256 = mbedtls_sha256_finish;
#else
constexpr auto begin_sha256 = mbedtls_sha256_starts_ret;
constexpr auto add_to_sha256 = mbedtls_sha256_update_ret;
constexpr auto finish_sha256 = mbedtls_sha256_finish_ret;
#endif

// Mbed TLS's own HMAC hashes the key again for each message.
struct Sha256 {
  using State = mbedtls_sha256_context;

  static void begin(State& state) {
    mbedtls_sha256_init(&state);
    require(begin_sha256(&state, 0));
  }
  static void add(State& state, Bytes part) {
    require(add_to_sha256(&state, part.data(), part.size()));
  }
  static void finish(State& state, common::Sha256Digest& digest) {
    require(finish_sha256(&state, digest.data()));
  }
};

}  // namespace

std::unique_ptr<Context> make_context(const Request& request) {
  switch (request.cipher.mode) {
    case Mode::ccm:
      return std::make_unique<CcmContext>(request);
    case Mode::chacha20_poly1305:
      return std::make_unique<ChachaContext>(request);
    case Mode::cbc_hmac_sha256:
      return std::make_unique<common::CbcHmac<common::Hmac<Sha256>>>(
          request, std::make_unique<AesContext>(common::cbc_part_of(request)));
    default:
      return std::make_unique<AesContext>(request);
  }
}

}  // namespace aesbench::mbedtls
