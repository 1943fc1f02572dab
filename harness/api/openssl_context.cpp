#include "api/openssl_context.hpp"

#include <openssl/evp.h>

#include <algorithm>

namespace aesbench {
namespace {

class OpensslContext final : public Context {
 public:
  OpensslContext(Cipher cipher, Direction direction, Bytes key)
      : cipher_(cipher), encrypting_(direction == Direction::encrypt) {
    const std::unique_ptr<EVP_CIPHER, decltype(&EVP_CIPHER_free)> algorithm(
        EVP_CIPHER_fetch(nullptr, to_string(cipher).c_str(), "provider!=aesbench"),
        EVP_CIPHER_free);
    require(algorithm && context_);
    require(EVP_CipherInit_ex2(context_.get(), algorithm.get(), key.data(), nullptr,
                               encrypting_ ? 1 : 0, nullptr) == 1);
    if (cipher.whole_blocks()) EVP_CIPHER_CTX_set_padding(context_.get(), 0);
  }

  void start(const Block& iv) override { set_iv(iv.data()); }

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
    const bool gcm = cipher_.mode == Mode::gcm;
    if (gcm) control(EVP_CTRL_AEAD_SET_IVLEN, message.iv.size(), nullptr);
    set_iv(message.iv.data());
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
  void require(bool worked) const {
    if (!worked) throw Error("the reference, OpenSSL, could not run " + to_string(cipher_));
  }

  void set_iv(const std::uint8_t* iv) {
    constexpr int same_direction = -1;
    require(EVP_CipherInit_ex2(context_.get(), nullptr, nullptr, iv, same_direction, nullptr) == 1);
  }

  void control(int what, std::size_t bytes, void* data) {
    require(EVP_CIPHER_CTX_ctrl(context_.get(), what, static_cast<int>(bytes), data) == 1);
  }

  Cipher cipher_;
  bool encrypting_;
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

}  // namespace

std::unique_ptr<Context> openssl_context(Cipher cipher, Direction direction, Bytes key) {
  return std::make_unique<OpensslContext>(cipher, direction, key);
}

}  // namespace aesbench
