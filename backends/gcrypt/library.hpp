#pragma once

#include <fmt/format.h>
#include <gcrypt.h>

#include "common/loaded_library.hpp"

namespace aesbench::gcrypt {

// One loaded copy of libgcrypt, by the calls that the backend needs.
struct Library {
  // An empty path is the build that the program was linked with. `isa` is as the setting.
  Library(const std::string& path, const std::string& isa) {
    using common::LoadedLibrary;
    LoadedLibrary library =
        LoadedLibrary::linked("gcrypt", reinterpret_cast<const void*>(gcry_check_version));
    // A feature can be hidden only before the first use, so that takes a copy too.
    if (!path.empty() || isa != "auto") {
      library = LoadedLibrary::at("gcrypt", path.empty() ? library.path() : path,
                                  LoadedLibrary::Isolation::whole);
    }
    decltype(&gcry_control) control = nullptr;
    decltype(&gcry_check_version) begin = nullptr;
    library.find(control, "gcry_control");
    library.find(begin, "gcry_check_version");
    library.find(open, "gcry_cipher_open");
    library.find(close, "gcry_cipher_close");
    library.find(set_key, "gcry_cipher_setkey");
    library.find(set_iv, "gcry_cipher_setiv");
    library.find(set_counter, "gcry_cipher_setctr");
    library.find(authenticate, "gcry_cipher_authenticate");
    library.find(encrypt, "gcry_cipher_encrypt");
    library.find(decrypt, "gcry_cipher_decrypt");
    library.find(get_tag, "gcry_cipher_gettag");
    library.find(control_cipher, "gcry_cipher_ctl");
    library.find(open_hash, "gcry_md_open");
    library.find(close_hash, "gcry_md_close");
    library.find(set_hash_key, "gcry_md_setkey");
    library.find(reset_hash, "gcry_md_reset");
    library.find(add_to_hash, "gcry_md_write");
    library.find(read_hash, "gcry_md_read");
    library.find(error_text, "gcry_strerror");
    // A build that does not know the name has no such code to hide.
    if (isa == "128") control(GCRYCTL_DISABLE_HWF, "intel-vaes-vpclmul", nullptr);
    version = begin(nullptr);
    versions = "gcrypt=" + version + common::digest_pair(path);
    has_gcm_siv = begin("1.10.0") != nullptr;
  }

  void require(gcry_error_t error) const {
    if (error != 0) throw DeviceError(fmt::format("libgcrypt: {}", error_text(error)));
  }

  decltype(&gcry_cipher_open) open = nullptr;
  decltype(&gcry_cipher_close) close = nullptr;
  decltype(&gcry_cipher_setkey) set_key = nullptr;
  decltype(&gcry_cipher_setiv) set_iv = nullptr;
  decltype(&gcry_cipher_setctr) set_counter = nullptr;
  decltype(&gcry_cipher_authenticate) authenticate = nullptr;
  decltype(&gcry_cipher_encrypt) encrypt = nullptr;
  decltype(&gcry_cipher_decrypt) decrypt = nullptr;
  decltype(&gcry_cipher_gettag) get_tag = nullptr;
  decltype(&gcry_cipher_ctl) control_cipher = nullptr;
  decltype(&gcry_md_open) open_hash = nullptr;
  decltype(&gcry_md_close) close_hash = nullptr;
  decltype(&gcry_md_setkey) set_hash_key = nullptr;
  decltype(&gcry_md_reset) reset_hash = nullptr;
  decltype(&gcry_md_write) add_to_hash = nullptr;
  decltype(&gcry_md_read) read_hash = nullptr;
  decltype(&gcry_strerror) error_text = nullptr;
  bool has_gcm_siv = false;
  std::string version;
  std::string versions;  // as Device::versions
};

}  // namespace aesbench::gcrypt
