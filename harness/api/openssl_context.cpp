#include "api/openssl_context.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <climits>

namespace aesbench {
namespace {

// Under the provider, the program's own context may offer no AES but ours.
OSSL_LIB_CTX* private_library() {
  static OSSL_LIB_CTX* const library = OSSL_LIB_CTX_new();
  return library;
}

class OpensslContext final : public Context {
 public:
  OpensslContext(Cipher cipher, Direction direction, Bytes key)
      : cipher_(cipher),
        encrypting_(direction == Direction::encrypt),
        key_(key.begin(), key.end()) {
    const std::unique_ptr<EVP_CIPHER, decltype(&EVP_CIPHER_free)> algorithm(
        EVP_CIPHER_fetch(private_library(), to_string(cipher).c_str(), nullptr), EVP_CIPHER_free);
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
    const bool gcm = cipher_.mode == Mode::gcm;
    if (gcm) control(EVP_CTRL_AEAD_SET_IVLEN, message.iv.size(), nullptr);
    init(nullptr, message.iv.data());
    if (gcm) process(message.additional_data.data(), nullptr, message.additional_data.size());
    process(message.in, message.out, message.bytes);
    if (!gcm) return true;
    if (!encrypting_) control(EVP_CTRL_AEAD_SET_TAG, message.tag.size(), message.tag.data());
    Block none;
    int written = 0;
    const bool finished = EVP_CipherFinal_ex(context_.get(), none.data(), &written) == 1;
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

}  // namespace

std::unique_ptr<Context> openssl_context(Cipher cipher, Direction direction, Bytes key) {
  return std::make_unique<OpensslContext>(cipher, direction, key);
}

}  // namespace aesbench
