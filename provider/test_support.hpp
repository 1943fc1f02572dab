// For tests of the provider. Their oracle is OpenSSL's default provider, given the same calls.
#pragma once

#include <gtest/gtest.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include <fstream>
#include <memory>
#include <random>

namespace aesbench::test {

using Data = std::vector<unsigned char>;
using EvpContext = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

class Library {
 public:
  explicit Library(const std::string& options) {
    const std::string path = testing::TempDir() + "aesbench-" + std::to_string(getpid()) + ".cnf";
    std::ofstream(path) << "openssl_conf = init\n[init]\nproviders = providers\n[providers]\n"
                           "default = builtin\naesbench = aesbench\n[builtin]\nactivate = 1\n"
                           "[aesbench]\nmodule = " MODULE "\nactivate = 1\n"
                        << options;
    EXPECT_EQ(OSSL_LIB_CTX_load_config(library_.get(), path.c_str()), 1);
    std::remove(path.c_str());
  }

  // Null if initialisation fails.
  EvpContext open(const std::string& provider, const char* name, bool encrypting) const {
    Data key(64, 7);
    key[0] = 1;  // the halves of an XTS key must differ
    const Data iv(16, 0xff);
    EVP_CIPHER* cipher = EVP_CIPHER_fetch(library_.get(), name, ("provider=" + provider).c_str());
    EvpContext context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    if (EVP_CipherInit_ex2(context.get(), cipher, key.data(), iv.data(), encrypting, nullptr) != 1)
      context.reset();
    EVP_CIPHER_free(cipher);
    return context;
  }

 private:
  std::unique_ptr<OSSL_LIB_CTX, decltype(&OSSL_LIB_CTX_free)> library_{OSSL_LIB_CTX_new(),
                                                                       OSSL_LIB_CTX_free};
};

inline std::string error_stack() {
  std::string text;
  const char* detail = nullptr;
  while (ERR_get_error_all(nullptr, nullptr, nullptr, &detail, nullptr) != 0) text += detail;
  return text;
}

inline Data random_bytes(std::size_t count, std::mt19937& random) {
  Data data(count);
  for (auto& byte : data) byte = random();
  return data;
}

inline EvpContext copy_of(const EvpContext& context) {
  EvpContext copy(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  EXPECT_EQ(EVP_CIPHER_CTX_copy(copy.get(), context.get()), 1);
  return copy;
}

}  // namespace aesbench::test
