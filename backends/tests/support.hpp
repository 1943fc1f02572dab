// For tests of every backend in the build, through the public Cryptor and against OpenSSL.
#pragma once

#include <gtest/gtest.h>
#include <openssl/evp.h>

#include <random>

#include "aesbench/cryptor.hpp"

namespace aesbench::test {

using Data = std::vector<std::uint8_t>;

inline const Backends& backends() {
  static const Backends all = builtin_backends();
  return all;
}

inline Data random_data(std::size_t bytes, std::mt19937& random) {
  Data data(bytes);
  for (std::uint8_t& byte : data) byte = static_cast<std::uint8_t>(random());
  return data;
}

struct Sealed {
  Data ciphertext;
  Data tag;  // of GCM, whole
};

inline Sealed openssl_encrypt(Cipher cipher, Bytes key, Bytes iv, Bytes plaintext) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                              EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* context = owner.get();
  Sealed sealed{Data(plaintext.size()), {}};
  int written = 0;
  EVP_EncryptInit(context, EVP_get_cipherbyname(to_string(cipher).c_str()), key.data(), iv.data());
  EVP_EncryptUpdate(context, sealed.ciphertext.data(), &written, plaintext.data(),
                    static_cast<int>(plaintext.size()));
  EXPECT_EQ(static_cast<std::size_t>(written), plaintext.size());
  if (cipher.mode == Mode::gcm) {
    sealed.tag.resize(block_bytes);
    EVP_EncryptFinal_ex(context, sealed.tag.data(), &written);
    EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, block_bytes, sealed.tag.data());
  }
  return sealed;
}

// The kernels that can run here with their default settings, and that do this cipher.
inline std::vector<Target> targets_for(Cipher cipher) {
  std::vector<Target> targets;
  for (const auto& backend : backends()) {
    for (const Kernel& kernel : backend->info().kernels) {
      if (!kernel.supports(cipher, Direction::encrypt)) continue;
      const Target target{backend.get(), kernel.name, Settings(backend->info().settings)};
      try {
        target.probe();
      } catch (const Unavailable&) {
        continue;
      }
      if (backend->why_lacking(cipher, target.settings).empty()) targets.push_back(target);
    }
  }
  return targets;
}

}  // namespace aesbench::test
