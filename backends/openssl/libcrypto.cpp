#include "openssl/libcrypto.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <cstdlib>
#include <fstream>
#include <optional>

#include "aesbench/error.hpp"

namespace aesbench::openssl {
namespace {

struct Mask {
  const char* variable;
  const char* value;
};

Mask aes_mask() {
#if defined(__x86_64__)
  // Clears AES-NI and PCLMULQDQ, then VAES and VPCLMULQDQ.
  return {"OPENSSL_ia32cap", "~0x200000200000000:~0x60000000000"};
#elif defined(__aarch64__)
  return {"OPENSSL_armcap", "0x1"};  // NEON alone
#else
  return {"OPENSSL_armcap", (getauxval(AT_HWCAP) & HWCAP_ARM_NEON) != 0 ? "0x1" : "0x0"};
#endif
}

std::string system_library_path() {
  Dl_info library{};
  if (dladdr(OpenSSL_version(OPENSSL_VERSION), &library) == 0) {
    throw Unavailable("cannot find libcrypto's file");
  }
  return library.dli_fname;
}

Libcrypto bind(void* handle, std::string mask) {
  if (handle == nullptr) throw Unavailable(fmt::format("cannot load libcrypto: {}", dlerror()));
  Libcrypto library{};
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(handle, name));
    if (function == nullptr) throw Unavailable(fmt::format("libcrypto lacks {}", name));
  };
  find(library.new_library_context, "OSSL_LIB_CTX_new");
  find(library.fetch, "EVP_CIPHER_fetch");
  find(library.free_cipher, "EVP_CIPHER_free");
  find(library.new_context, "EVP_CIPHER_CTX_new");
  find(library.free_context, "EVP_CIPHER_CTX_free");
  find(library.set_padding, "EVP_CIPHER_CTX_set_padding");
  find(library.control, "EVP_CIPHER_CTX_ctrl");
  find(library.init, "EVP_CipherInit_ex2");
  find(library.encrypt_update, "EVP_EncryptUpdate");
  find(library.decrypt_update, "EVP_DecryptUpdate");
  find(library.finish, "EVP_CipherFinal_ex");
  library.library_context = library.new_library_context();
  library.mask = std::move(mask);
  return library;
}

// libcrypto reads its mask once, as it is loaded, and the loader never loads one file twice. A copy
// of the file counts as another library. It binds its own symbols, so the two do not mix.
Libcrypto load_masked_copy() {
  const std::string copy = fmt::format("/proc/self/fd/{}", memfd_create("libcrypto", MFD_CLOEXEC));
  std::ofstream(copy, std::ios::binary)
      << std::ifstream(system_library_path(), std::ios::binary).rdbuf();
  const Mask mask = aes_mask();
  std::optional<std::string> earlier;
  if (const char* value = std::getenv(mask.variable)) earlier = value;
  setenv(mask.variable, mask.value, 1);
  void* handle = dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL);
  earlier ? setenv(mask.variable, earlier->c_str(), 1) : unsetenv(mask.variable);
  return bind(handle, fmt::format("{}={}", mask.variable, mask.value));
}

}  // namespace

const Libcrypto& system_libcrypto() {
  static const Libcrypto library = bind(dlopen(system_library_path().c_str(), RTLD_NOW), "");
  return library;
}

const Libcrypto& masked_libcrypto() {
  static const Libcrypto library = load_masked_copy();
  return library;
}

}  // namespace aesbench::openssl
