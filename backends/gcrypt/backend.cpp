#include <fmt/format.h>
#include <gcrypt.h>

#include "common/cpu_backend.hpp"

namespace aesbench::gcrypt {
namespace {

// The first call also initialises the library.
std::string version() {
  static const char* const text = gcry_check_version(nullptr);
  return text;
}

void require(gcry_error_t error) {
  if (error != 0) throw DeviceError(fmt::format("libgcrypt: {}", gcry_strerror(error)));
}

class GcryptContext final : public Context {
 public:
  explicit GcryptContext(const Request& request)
      : mode_(request.cipher.mode), encrypting_(request.direction == Direction::encrypt) {
    constexpr std::array algorithms = {GCRY_CIPHER_AES128, GCRY_CIPHER_AES192, GCRY_CIPHER_AES256};
    constexpr std::array modes = {GCRY_CIPHER_MODE_ECB, GCRY_CIPHER_MODE_CBC, GCRY_CIPHER_MODE_CTR,
                                  GCRY_CIPHER_MODE_CFB, GCRY_CIPHER_MODE_OFB, GCRY_CIPHER_MODE_XTS,
                                  GCRY_CIPHER_MODE_GCM};
    version();
    require(gcry_cipher_open(&handle_, algorithms.at(request.cipher.key_bits / 64 - 2),
                             modes.at(static_cast<std::size_t>(mode_)), 0));
  }
  ~GcryptContext() override { gcry_cipher_close(handle_); }

  void rekey(Bytes key) override { require(gcry_cipher_setkey(handle_, key.data(), key.size())); }

  void start(const Block& iv) override {
    if (mode_ == Mode::ecb) return;
    require((mode_ == Mode::ctr ? gcry_cipher_setctr : gcry_cipher_setiv)(handle_, iv.data(),
                                                                          iv.size()));
  }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    require(encrypting_ ? gcry_cipher_encrypt(handle_, out, bytes, in, bytes)
                        : gcry_cipher_decrypt(handle_, out, bytes, in, bytes));
  }

  bool process_whole(const Message& message) override {
    require(gcry_cipher_setiv(handle_, message.iv.data(), message.iv.size()));
    if (const Bytes extra = message.additional_data; !extra.empty()) {
      require(gcry_cipher_authenticate(handle_, extra.data(), extra.size()));
    }
    if (message.bytes > 0) process(message.in, message.out, message.bytes);
    if (mode_ != Mode::gcm) return true;
    if (!encrypting_)
      return gcry_cipher_checktag(handle_, message.tag.data(), message.tag.size()) == 0;
    require(gcry_cipher_gettag(handle_, message.tag.data(), message.tag.size()));
    return true;
  }

 private:
  Mode mode_;
  bool encrypting_;
  gcry_cipher_hd_t handle_ = nullptr;
};

}  // namespace

std::unique_ptr<Backend> make_backend() {
  return std::make_unique<common::LibraryBackend>(
      "gcrypt", "GnuPG's libgcrypt",
      Kernel{"cipher", "gcry_cipher_encrypt and its kin", common::every_mode()}, version,
      common::make_context<GcryptContext>);
}

}  // namespace aesbench::gcrypt
