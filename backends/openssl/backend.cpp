#include <fmt/format.h>

#include "common/cpu_backend.hpp"
#include "common/loaded_library.hpp"
#include "openssl/contexts.hpp"
#include "openssl/provider_backend.hpp"

namespace aesbench::openssl {
namespace {

#ifdef AESBENCH_OWN_OPENSSL
constexpr const char* summary = "aesbench's own copy of OpenSSL, and not the system's";
#else
constexpr const char* summary = "OpenSSL's libcrypto";
#endif

const Libcrypto& library_for(std::string_view kernel, const Settings& settings) {
  const std::string mask = kernel == "no-aes"              ? mask_without_aes()
                           : settings.text("isa") == "128" ? mask_without_wide_aes()
                                                           : "";
  return common::load_once<Libcrypto>(settings.text("library"), mask);
}

BackendInfo describe() {
  using enum Mode;
  const std::vector<Mode> modes =
      common::usual_modes_and({ccm, gcm_siv, cbc_hmac_sha256, chacha20_poly1305});
  BackendInfo info = common::cpu_backend_info(
      "openssl", summary,
      {{"evp", "the EVP interface, as applications use it", modes},
       {"no-aes", "the same with the CPU's AES instructions masked, as on a Pi 0 to 4", modes}});
  info.settings = {
      common::library_setting("libcrypto.so (3.0 or later)"), common::isa_setting(),
      common::prefetch_setting(0),
      Setting::path("provider", Setting::File::read,
                    "a provider to measure instead: its name, or the path of its module"),
      Setting::path("config", Setting::File::read,
                    "an openssl.cnf that activates that provider, and gives it its options")};
  if (is_static_program) {
    for (Setting& setting : info.settings) setting.help += "; not in this static program";
  }
  // A provider is loaded into one build of the library.
  info.users_code = UsersCode{.settings = {"provider", "config", "library"}};
  info.wraps_reference = true;
  return info;
}

class OpensslBackend final : public common::PrefetchingBackend {
 public:
  OpensslBackend() : PrefetchingBackend(describe()) {}

  std::shared_ptr<const Backend> load(const Settings& settings) const override {
    if (is_static_program) {
      throw Unavailable("a static program cannot load a provider; build from source");
    }
    return provider_backend(info(), settings);
  }

  Device probe(const std::string& kernel, const Settings& settings) const override {
    if (!settings.text("config").empty()) {
      throw InputError("openssl.config is for a provider; add --set openssl.provider=NAME");
    }
    Device device = common::this_cpu(library_for(kernel, settings).versions);
    device.avoids_aes_instructions = kernel == "no-aes";
    const std::string other = settings.text("library").empty() ? passed_over_libcrypto() : "";
    if (!other.empty()) {
      device.note = fmt::format(
          "this is not the {} of LD_LIBRARY_PATH; to measure that one, use --set "
          "openssl.library=PATH",
          std::filesystem::path(other).filename().string());
    }
    return device;
  }

  std::string why_lacking(Cipher cipher, const Settings& settings) const override {
    if (!cipher.authenticates()) return "";
    const Libcrypto& library = library_for("evp", settings);
    if (cipher.mode == Mode::gcm_siv && !library.has_gcm_siv) {
      const char* remedy = is_static_program
                               ? ", and a static program cannot load another"
                               : "; name a build from 3.2 on with --set openssl.library=PATH";
      return fmt::format("OpenSSL {} has no GCM-SIV{}", library.version, remedy);
    }
    if (cipher.mode == Mode::cbc_hmac_sha256 && library.begin_sha256 == nullptr) {
      return "this OpenSSL was built without its deprecated calls, and so without SHA256_Init";
    }
    if (cipher.mode == Mode::chacha20_poly1305 && !library.has_chacha) {
      return "this OpenSSL was built without ChaCha20-Poly1305";
    }
    return "";
  }

  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    // A CPU without AES instructions has none for SHA either. Only this cipher takes the wider
    // mask, so that the others' rows stay comparable with stored ones.
    if (request.kernel == "no-aes" && request.cipher.mode == Mode::cbc_hmac_sha256) {
      return open_context(
          common::load_once<Libcrypto>(request.settings.text("library"), mask_without_aes_or_sha()),
          request, key);
    }
    return open_context(library_for(request.kernel, request.settings), request, key);
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<OpensslBackend>(); }

}  // namespace aesbench::openssl
