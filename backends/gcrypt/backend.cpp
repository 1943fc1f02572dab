#include <fmt/format.h>

#include "common/cpu_backend.hpp"
#include "gcrypt/contexts.hpp"
#include "gcrypt/denied_features.hpp"

namespace aesbench::gcrypt {
namespace {

const Library& library_for(const Settings& settings) {
  return common::load_once<Library>(settings.text("library"), settings.text("isa"));
}

BackendInfo describe() {
  using enum Mode;
  const std::vector<Mode> modes =
      common::usual_modes_and({ccm, gcm_siv, cbc_hmac_sha256, chacha20_poly1305});
  BackendInfo info = common::cpu_backend_info("gcrypt", "GnuPG's libgcrypt",
                                              {{"cipher", "the gcry_cipher_* functions", modes}});
  info.settings = {common::library_setting("libgcrypt.so"), common::isa_setting(),
                   common::prefetch_setting(256)};
  return info;
}

class GcryptBackend final : public common::PrefetchingBackend {
 public:
  GcryptBackend() : PrefetchingBackend(describe()) {}

  Device probe(const std::string&, const Settings& settings) const override {
    return common::this_cpu(library_for(settings).versions + ";" +
                            common::mask_pair("gcrypt", denied_features("/etc/gcrypt/hwf.deny")));
  }

  std::string why_lacking(Cipher cipher, const Settings& settings) const override {
    if (cipher.mode != Mode::gcm_siv || library_for(settings).has_gcm_siv) return "";
    return fmt::format(
        "libgcrypt {} has no GCM-SIV; name a build from 1.10 on with --set gcrypt.library=PATH",
        library_for(settings).version);
  }

  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    auto context = make_context(library_for(request.settings), request);
    context->rekey(key);
    return context;
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<GcryptBackend>(); }

}  // namespace aesbench::gcrypt
