#include <fmt/format.h>

#include <algorithm>

#include "common/cpu_backend.hpp"
#include "common/gcm.hpp"
#include "gcrypt/denied_features.hpp"
#include "gcrypt/library.hpp"

namespace aesbench::gcrypt {
namespace {

const Library& library_for(const Settings& settings) {
  return common::load_once<Library>(settings.text("library"), settings.text("isa"));
}

// libgcrypt miscounts a GCM length of 2^32 or more that comes in one call, and gives a wrong tag.
constexpr std::size_t max_gcm_call_bytes = 1 << 30;

class GcryptContext final : public Context {
 public:
  explicit GcryptContext(const Request& request)
      : library_(library_for(request.settings)),
        mode_(request.cipher.mode),
        encrypting_(request.direction == Direction::encrypt) {
    constexpr std::array algorithms = {GCRY_CIPHER_AES128, GCRY_CIPHER_AES192, GCRY_CIPHER_AES256};
    constexpr std::array modes = {GCRY_CIPHER_MODE_ECB, GCRY_CIPHER_MODE_CBC, GCRY_CIPHER_MODE_CTR,
                                  GCRY_CIPHER_MODE_CFB, GCRY_CIPHER_MODE_OFB, GCRY_CIPHER_MODE_XTS,
                                  GCRY_CIPHER_MODE_GCM};
    require(library_.open(&handle_, algorithms.at(request.cipher.key_bits / 64 - 2),
                          modes.at(static_cast<std::size_t>(mode_)), 0));
  }
  ~GcryptContext() override { library_.close(handle_); }

  void rekey(Bytes key) override {
    const gcry_error_t error = library_.set_key(handle_, key.data(), key.size());
    if (gcry_err_code(error) == GPG_ERR_WEAK_KEY) {
      throw Unsupported("in FIPS mode, libgcrypt takes no XTS key whose halves are equal");
    }
    require(error);
  }

  void start(const Block& iv) override {
    if (mode_ == Mode::ecb) return;
    require((mode_ == Mode::ctr ? library_.set_counter : library_.set_iv)(handle_, iv.data(),
                                                                          iv.size()));
  }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    require(encrypting_ ? library_.encrypt(handle_, out, bytes, in, bytes)
                        : library_.decrypt(handle_, out, bytes, in, bytes));
  }

  bool process_whole(const Message& message) override {
    if (message.iv.size() > max_gcm_call_bytes) {
      throw Unsupported("libgcrypt takes no IV of this length");
    }
    require(library_.set_iv(handle_, message.iv.data(), message.iv.size()));
    if (mode_ == Mode::gcm) return process_gcm(message);
    process(message.in, message.out, message.bytes);
    return true;
  }

 private:
  void require(gcry_error_t error) const {
    if (error != 0) throw DeviceError(fmt::format("libgcrypt: {}", library_.error_text(error)));
  }

  bool process_gcm(const Message& message) {
    const Bytes extra = message.additional_data;
    for (std::size_t done = 0; done < extra.size(); done += max_gcm_call_bytes) {
      require(library_.authenticate(handle_, &extra[done],
                                    std::min(max_gcm_call_bytes, extra.size() - done)));
    }
    for (std::size_t done = 0; done < message.bytes; done += max_gcm_call_bytes) {
      process(message.in + done, message.out + done,
              std::min(max_gcm_call_bytes, message.bytes - done));
    }
    // The whole tag, since the library cuts one only to the lengths of SP 800-38D.
    Block tag;
    require(library_.get_tag(handle_, tag.data(), tag.size()));
    if (!encrypting_) return common::tag_matches(tag.data(), message.tag);
    std::copy_n(tag.begin(), message.tag.size(), message.tag.begin());
    return true;
  }

  const Library& library_;
  Mode mode_;
  bool encrypting_;
  gcry_cipher_hd_t handle_ = nullptr;
};

BackendInfo describe() {
  BackendInfo info = common::cpu_backend_info(
      "gcrypt", "GnuPG's libgcrypt",
      {{"cipher", "gcry_cipher_encrypt and its kin", common::usual_modes()}});
  info.settings = {common::library_setting("libgcrypt.so"), common::isa_setting()};
  return info;
}

class GcryptBackend final : public Backend {
 public:
  GcryptBackend() : Backend(describe()) {}

  Device probe(const std::string&, const Settings& settings) const override {
    return common::this_cpu(library_for(settings).versions + ";" +
                            common::mask_pair("gcrypt", denied_features("/etc/gcrypt/hwf.deny")));
  }

  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    auto context = std::make_unique<GcryptContext>(request);
    context->rekey(key);
    return context;
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<GcryptBackend>(); }

}  // namespace aesbench::gcrypt
