#include <fmt/format.h>
#include <gcrypt.h>

#include <algorithm>

#include "common/cpu_backend.hpp"
#include "gcrypt/denied_features.hpp"

namespace aesbench::gcrypt {
namespace {

// The first call also initialises the library.
std::string version() {
  static const char* const text = gcry_check_version(nullptr);
  return text;
}

std::optional<std::string> mask() { return denied_features("/etc/gcrypt/hwf.deny"); }

// libgcrypt miscounts a GCM length of 2^32 or more that comes in one call, and gives a wrong tag.
constexpr std::size_t max_gcm_call_bytes = 1 << 30;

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

  void rekey(Bytes key) override {
    const gcry_error_t error = gcry_cipher_setkey(handle_, key.data(), key.size());
    if (gcry_err_code(error) == GPG_ERR_WEAK_KEY) {
      throw Unsupported("in FIPS mode, libgcrypt takes no XTS key whose halves are equal");
    }
    require(error);
  }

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
    if (message.iv.size() > max_gcm_call_bytes) {
      throw Unsupported("libgcrypt takes no IV of this length");
    }
    require(gcry_cipher_setiv(handle_, message.iv.data(), message.iv.size()));
    if (mode_ == Mode::gcm) return process_gcm(message);
    process(message.in, message.out, message.bytes);
    return true;
  }

 private:
  bool process_gcm(const Message& message) {
    const Bytes extra = message.additional_data;
    for (std::size_t done = 0; done < extra.size(); done += max_gcm_call_bytes) {
      require(gcry_cipher_authenticate(handle_, &extra[done],
                                       std::min(max_gcm_call_bytes, extra.size() - done)));
    }
    for (std::size_t done = 0; done < message.bytes; done += max_gcm_call_bytes) {
      process(message.in + done, message.out + done,
              std::min(max_gcm_call_bytes, message.bytes - done));
    }
    // The whole tag, since the library cuts one only to the lengths of SP 800-38D.
    Block tag;
    require(gcry_cipher_gettag(handle_, tag.data(), tag.size()));
    if (!encrypting_) return common::tag_matches(tag.data(), message.tag);
    std::copy_n(tag.begin(), message.tag.size(), message.tag.begin());
    return true;
  }

  Mode mode_;
  bool encrypting_;
  gcry_cipher_hd_t handle_ = nullptr;
};

}  // namespace

std::unique_ptr<Backend> make_backend() {
  return std::make_unique<common::LibraryBackend>(
      "gcrypt", "GnuPG's libgcrypt",
      Kernel{"cipher", "gcry_cipher_encrypt and its kin", common::every_mode()}, version,
      common::make_context<GcryptContext>, mask);
}

}  // namespace aesbench::gcrypt
