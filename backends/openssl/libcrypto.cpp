#include "openssl/libcrypto.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <optional>
#include <sstream>

#include "aesbench/cpu.hpp"
#include "common/loaded_library.hpp"

namespace aesbench::openssl {
namespace {

using common::LoadedLibrary;

#if defined(__x86_64__)
constexpr const char* mask_variable = "OPENSSL_ia32cap";
#elif defined(__riscv)
constexpr const char* mask_variable = "OPENSSL_riscvcap";
#else
constexpr const char* mask_variable = "OPENSSL_armcap";
#endif

LoadedLibrary linked_library() {
  return LoadedLibrary::linked("openssl", OpenSSL_version(OPENSSL_VERSION));
}

// It binds its own symbols, so two builds do not mix.
LoadedLibrary load(const std::string& path) {
  return path.empty() ? linked_library()
                      : LoadedLibrary::at("openssl", path, LoadedLibrary::Isolation::none);
}

// libcrypto reads its mask once, as it is loaded.
LoadedLibrary load_masked_copy(const std::string& path, const std::string& mask) {
  std::optional<std::string> earlier;
  if (const char* value = std::getenv(mask_variable)) earlier = value;
  const auto restore = [&](const char*) {
    earlier ? setenv(mask_variable, earlier->c_str(), 1) : unsetenv(mask_variable);
  };
  const std::unique_ptr<const char, decltype(restore)> restorer(mask_variable, restore);
  setenv(mask_variable, mask.c_str(), 1);
  return load(common::copy_in_memory(path));
}

LoadedLibrary load_other(const std::string& path, const std::string& mask) {
  if (is_static_program && !path.empty()) {
    throw Unavailable("a static program cannot load another OpenSSL; build from source");
  }
  if (is_static_program) {
    throw Unavailable(fmt::format(
        "a static program cannot load a masked copy of OpenSSL; to hide the instructions from its "
        "only copy, run openssl:evp with {}='{}' in the environment",
        mask_variable, mask));
  }
  const LoadedLibrary library = load(path);
  decltype(&OSSL_LIB_CTX_new) any_call = nullptr;
  library.find(any_call, "OSSL_LIB_CTX_new");  // so that a refusal names the user's file
  return mask.empty() ? library : load_masked_copy(library.path(), mask);
}

bool seals_an_empty_message(const Libcrypto& calls, const Algorithm& algorithm) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(calls.free_context)> context(calls.new_context(),
                                                                              calls.free_context);
  unsigned char zeros[16] = {};
  int written = 0;
  return context && calls.init(context.get(), algorithm.get(), zeros, zeros, 1, nullptr) == 1 &&
         calls.encrypt_update(context.get(), zeros, &written, zeros, 0) == 1 &&
         calls.encrypt_final(context.get(), zeros, &written) == 1;
}

// It leaves no error in OpenSSL's queue, which a program that links aesbench may share.
void try_optional_ciphers(Libcrypto& calls) {
  calls.mark_errors();
  const Algorithm gcm_siv = calls.own_algorithm("AES-128-GCM-SIV");
  calls.has_gcm_siv = gcm_siv != nullptr;
  calls.gcm_siv_takes_empty_pieces = gcm_siv && seals_an_empty_message(calls, gcm_siv);
  calls.has_chacha = calls.own_algorithm("ChaCha20-Poly1305") != nullptr;
  calls.drop_later_errors();
}

void find_calls_for_providers(const LoadedLibrary& library, Libcrypto& calls) {
  library.find(calls.free_library_context, "OSSL_LIB_CTX_free");
  library.find(calls.load_config, "OSSL_LIB_CTX_load_config");
  library.find(calls.load_provider, "OSSL_PROVIDER_load");
  library.find(calls.has_provider, "OSSL_PROVIDER_available");
  library.find(calls.get_provider_parameters, "OSSL_PROVIDER_get_params");
  library.find(calls.functions_of_provider, "OSSL_PROVIDER_get0_dispatch");
  library.find(calls.query_provider, "OSSL_PROVIDER_query_operation");
  library.find(calls.end_query, "OSSL_PROVIDER_unquery_operation");
  library.find(calls.provider_of_cipher, "EVP_CIPHER_get0_provider");
}

void find_calls(const LoadedLibrary& library, Libcrypto& calls) {
  library.find(calls.new_library_context, "OSSL_LIB_CTX_new");
  library.find(calls.version_text, "OpenSSL_version");
  library.find(calls.fetch, "EVP_CIPHER_fetch");
  library.find(calls.free_cipher, "EVP_CIPHER_free");
  library.find(calls.new_context, "EVP_CIPHER_CTX_new");
  library.find(calls.free_context, "EVP_CIPHER_CTX_free");
  library.find(calls.set_parameters, "EVP_CIPHER_CTX_set_params");
  library.find(calls.get_parameters, "EVP_CIPHER_CTX_get_params");
  library.find(calls.init, "EVP_CipherInit_ex2");
  library.find(calls.encrypt_update, "EVP_EncryptUpdate");
  library.find(calls.decrypt_update, "EVP_DecryptUpdate");
  library.find(calls.encrypt_final, "EVP_EncryptFinal_ex");
  library.find(calls.decrypt_final, "EVP_DecryptFinal_ex");
  library.find(calls.peek_error, "ERR_peek_error_data");
  library.find(calls.reason_of_error, "ERR_reason_error_string");
  library.find(calls.clear_errors, "ERR_clear_error");
  library.find(calls.mark_errors, "ERR_set_mark");
  library.find(calls.drop_later_errors, "ERR_pop_to_mark");
  find_calls_for_providers(library, calls);
  if (library.has("SHA256_Init")) {
    library.find(calls.begin_sha256, "SHA256_Init");
    library.find(calls.add_to_sha256, "SHA256_Update");
    library.find(calls.finish_sha256, "SHA256_Final");
  }
}

void take_linked_sha256([[maybe_unused]] Libcrypto& calls) {
#ifndef OPENSSL_NO_DEPRECATED_3_0
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  calls.begin_sha256 = SHA256_Init;
  calls.add_to_sha256 = SHA256_Update;
  calls.finish_sha256 = SHA256_Final;
#pragma GCC diagnostic pop
#endif
}

// A cause may end up in a row, which names no folder of the user's.
std::string without_folders(std::string text) {
  for (std::size_t at = text.find('/'); at != std::string::npos; at = text.find('/', at)) {
    const std::size_t before = text.find_last_of(" '\"(=", at);
    const std::size_t start = before == std::string::npos ? 0 : before + 1;
    text.erase(start, at + 1 - start);
    at = start;
  }
  return text;
}

}  // namespace

Libcrypto::Libcrypto(const std::string& path, const std::string& mask) {
  if (path.empty() && mask.empty()) {
    take_linked_sha256(*this);
  } else {
    find_calls(load_other(path, mask), *this);
  }
  library_context = new_library_context();
  try_optional_ciphers(*this);
  version = version_text(OPENSSL_VERSION_STRING);
  versions = fmt::format("openssl={}{}", version, common::digest_pair(path));
#ifdef AESBENCH_OWN_OPENSSL
  if (path.empty()) versions += ";openssl_copy=own";
#endif
  if (!mask.empty()) versions += fmt::format(";{}={}", mask_variable, mask);
}

Algorithm Libcrypto::own_algorithm(const std::string& name) const {
  return {fetch(library_context, name.c_str(), nullptr), free_cipher};
}

std::string Libcrypto::cause_of_error() const {
  const char* details = nullptr;
  int flags = 0;
  const unsigned long error = peek_error(&details, &flags);
  if (error == 0) return "";
  std::string cause;
  if (const char* reason = reason_of_error(error)) cause += fmt::format(": {}", reason);
  if ((flags & ERR_TXT_STRING) != 0 && *details != '\0') cause += fmt::format(": {}", details);
  return without_folders(cause);
}

std::string mask_without_aes() {
#if defined(__x86_64__)
  // Clears AES-NI and PCLMULQDQ, then VAES and VPCLMULQDQ.
  return "~0x200000200000000:~0x60000000000";
#elif defined(__riscv)
  return "rv64gc";
#else
  return cpu_has().neon ? "0x1" : "0x0";  // NEON alone
#endif
}

std::string mask_without_aes_or_sha() {
#if defined(__x86_64__)
  return "~0x200000200000000:~0x60020000000";
#else
  return mask_without_aes();
#endif
}

std::string mask_without_wide_aes() {
#if defined(__x86_64__)
  return "~0x0:~0x60000000000";
#else
  return "";
#endif
}

std::string passed_over_libcrypto() {
  namespace fs = std::filesystem;
  if (is_static_program) return "";
  const char* search_path = std::getenv("LD_LIBRARY_PATH");
  const fs::path linked = linked_library().path();
  std::istringstream folders(search_path != nullptr ? search_path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code ignored;
    if (fs::equivalent(folder, linked.parent_path(), ignored)) break;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.path().filename().string().starts_with("libcrypto.so.")) return entry.path();
    }
  }
  return "";
}

}  // namespace aesbench::openssl
