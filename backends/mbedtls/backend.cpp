#include <fmt/format.h>
#include <mbedtls/aes.h>
#include <mbedtls/gcm.h>
#include <mbedtls/version.h>

#include "aesbench/chain.hpp"
#include "common/cpu_backend.hpp"

namespace aesbench::mbedtls {
namespace {

void require(int error) {
  if (error != 0) throw DeviceError(fmt::format("Mbed TLS error {:#x}", error));
}

class MbedtlsContext final : public Context {
 public:
  explicit MbedtlsContext(const Request& request)
      : mode_(request.cipher.mode),
        inverse_(uses_inverse_cipher(mode_, request.direction)),
        operation_(request.direction == Direction::encrypt ? MBEDTLS_AES_ENCRYPT
                                                           : MBEDTLS_AES_DECRYPT) {
    mbedtls_aes_init(&aes_);
    mbedtls_aes_xts_init(&xts_);
    mbedtls_gcm_init(&gcm_);
  }

  ~MbedtlsContext() override {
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
        throw Unsupported("Mbed TLS 2.28 corrupts ciphertext stealing in place");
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

std::string version() {
  char text[18];
  mbedtls_version_get_string(text);
  return text;
}

}  // namespace

std::unique_ptr<Backend> make_backend() {
  return std::make_unique<common::LibraryBackend>(
      "mbedtls", "Mbed TLS",
      Kernel{"direct", "mbedtls_aes_crypt_* and mbedtls_gcm_*", common::usual_modes()}, version,
      common::make_context<MbedtlsContext>);
}

}  // namespace aesbench::mbedtls
