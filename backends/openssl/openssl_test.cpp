#include <gtest/gtest.h>

#include "common/loaded_library.hpp"
#include "openssl/libcrypto.hpp"

namespace aesbench::openssl {
namespace {

// Its rows would carry the digest of a file that did not run, and a mask that did not apply.
TEST(Library, IsRefusedIfItOnlyUsesALibcrypto) {
  const std::filesystem::path libcrypto =
      common::LoadedLibrary::linked("openssl", OpenSSL_version(OPENSSL_VERSION)).path();
  const std::string libssl =
      libcrypto.parent_path() / ("libssl.so" + libcrypto.extension().string());
  for (const std::string& mask : {std::string(), mask_without_aes()}) {
    try {
      common::load_once<Libcrypto>(libssl, mask);
      ADD_FAILURE() << "it was taken";
    } catch (const InputError& error) {
      EXPECT_EQ(error.what(), fmt::format("cannot use openssl.library '{}': it only borrows "
                                          "OSSL_LIB_CTX_new from another library",
                                          libssl));
    }
  }
}

}  // namespace
}  // namespace aesbench::openssl
