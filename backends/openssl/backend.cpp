#include <fmt/format.h>

#include <algorithm>

#include "common/cpu_backend.hpp"
#include "openssl/libcrypto.hpp"

namespace aesbench::openssl {
namespace {

const Libcrypto& library_for(const std::string& kernel) {
  return kernel == "no-aes" ? masked_libcrypto() : system_libcrypto();
}

[[noreturn]] void fail(const char* call) {
  throw DeviceError(fmt::format("OpenSSL's {} failed", call));
}

class EvpContext final : public Context {
 public:
  EvpContext(const Libcrypto& library, const Request& request, Bytes key)
      : library_(library),
        context_(library.new_context(), library.free_context),
        encrypting_(request.direction == Direction::encrypt),
        gcm_(request.cipher.mode == Mode::gcm),
        cipher_(library.cipher) {
    const std::unique_ptr<EVP_CIPHER, decltype(library.free_cipher)> cipher(
        library.fetch(library.library_context, to_string(request.cipher).c_str(), nullptr),
        library.free_cipher);
    if (!cipher || !context_) fail("EVP_CIPHER_fetch");
    init(cipher.get(), key.data(), nullptr);
  }

  void start(const Block& iv) override { init(nullptr, nullptr, iv.data()); }
  void rekey(Bytes key) override { init(nullptr, key.data(), nullptr); }

  // EVP's shortest way in: it neither buffers nor pads.
  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    in_pieces(bytes, [&](std::size_t at, int count) {
      if (cipher_(context_.get(), out + at, in + at, count) <= 0) fail("EVP_Cipher");
    });
  }

  bool process_whole(const Message& message) override {
    if (gcm_ && message.iv.size() != iv_bytes_) {
      control(EVP_CTRL_AEAD_SET_IVLEN, iv_bytes_ = message.iv.size(), nullptr);
    }
    init(nullptr, nullptr, message.iv.data());
    update(message.additional_data, nullptr);
    update({message.in, message.bytes}, message.out);
    if (!gcm_) return true;
    if (!encrypting_) control(EVP_CTRL_AEAD_SET_TAG, message.tag.size(), message.tag.data());
    Block none;
    if (library_.finish(context_.get(), none.data(), &written_) != 1) return false;
    if (encrypting_) control(EVP_CTRL_AEAD_GET_TAG, message.tag.size(), message.tag.data());
    return true;
  }

 private:
  // EVP counts in int.
  template <typename Call>
  static void in_pieces(std::size_t bytes, Call call) {
    constexpr std::size_t most = 1 << 30;
    for (std::size_t at = 0; at < bytes; at += most)
      call(at, static_cast<int>(std::min(most, bytes - at)));
  }

  void init(const EVP_CIPHER* cipher, const std::uint8_t* key, const std::uint8_t* iv) {
    if (library_.init(context_.get(), cipher, key, iv, encrypting_ ? 1 : 0, nullptr) != 1) {
      fail("EVP_CipherInit_ex2");
    }
  }

  void update(Bytes in, std::uint8_t* out) {
    in_pieces(in.size(), [&](std::size_t at, int count) {
      if (library_.update(context_.get(), out != nullptr ? out + at : nullptr, &written_, &in[at],
                          count) != 1) {
        fail("EVP_CipherUpdate");
      }
    });
  }

  void control(int what, std::size_t bytes, void* data) {
    if (library_.control(context_.get(), what, static_cast<int>(bytes), data) != 1) {
      if (what == EVP_CTRL_AEAD_SET_IVLEN) throw Unsupported("OpenSSL takes no IV of this length");
      fail("EVP_CIPHER_CTX_ctrl");
    }
  }

  const Libcrypto& library_;
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_;
  bool encrypting_;
  bool gcm_;
  decltype(&EVP_Cipher) cipher_;
  std::size_t iv_bytes_ = 12;
  int written_ = 0;
};

BackendInfo describe() {
  BackendInfo info = common::cpu_backend_info(
      "openssl", "OpenSSL's libcrypto",
      {{"evp", "the EVP interface", common::every_mode()},
       {"no-aes", "the same with the CPU's AES instructions masked, as on a Pi 0 to 4",
        common::every_mode()}});
  info.wraps_reference = true;
  return info;
}

class OpensslBackend final : public Backend {
 public:
  OpensslBackend() : Backend(describe()) {}

  Device probe(const std::string& kernel, const Settings&) const override {
    const std::string& mask = library_for(kernel).mask;
    return common::this_cpu(fmt::format("openssl={}{}{}", OpenSSL_version(OPENSSL_VERSION_STRING),
                                        mask.empty() ? "" : ";", mask));
  }

  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    return std::make_unique<EvpContext>(library_for(request.kernel), request, key);
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<OpensslBackend>(); }

}  // namespace aesbench::openssl
