#include <openssl/evp.h>

#include <algorithm>
#include <memory>

#include "pass/reference.hpp"

namespace aesbench {

void openssl_reference(Cipher cipher, Bytes key, const Message& message) {
  const auto require = [&](bool worked) {
    if (!worked) throw Error("the reference, OpenSSL, could not encrypt " + to_string(cipher));
  };
  const std::unique_ptr<EVP_CIPHER, decltype(&EVP_CIPHER_free)> algorithm(
      EVP_CIPHER_fetch(nullptr, to_string(cipher).c_str(), "provider!=aesbench"), EVP_CIPHER_free);
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                              EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* context = owner.get();
  const auto control = [&](int what, std::size_t bytes, void* data) {
    require(EVP_CIPHER_CTX_ctrl(context, what, static_cast<int>(bytes), data) == 1);
  };
  int written = 0;
  const auto update = [&](std::uint8_t* out, Bytes in) {
    require(EVP_EncryptUpdate(context, out, &written, in.data(), static_cast<int>(in.size())) == 1);
  };
  const bool gcm = cipher.mode == Mode::gcm;

  require(EVP_EncryptInit_ex2(context, algorithm.get(), nullptr, nullptr, nullptr) == 1);
  if (gcm) control(EVP_CTRL_AEAD_SET_IVLEN, message.iv.size(), nullptr);
  require(EVP_EncryptInit_ex2(context, nullptr, key.data(), message.iv.data(), nullptr) == 1);
  if (!message.additional_data.empty()) update(nullptr, message.additional_data);
  for (std::size_t done = 0; done < message.bytes; done += written) {
    update(message.out + done,
           {message.in + done, std::min<std::size_t>(message.bytes - done, 1 << 30)});
    require(written > 0);
  }
  if (gcm) {
    require(EVP_EncryptFinal_ex(context, message.out, &written) == 1);
    control(EVP_CTRL_AEAD_GET_TAG, message.tag.size(), message.tag.data());
  }
}

}  // namespace aesbench
