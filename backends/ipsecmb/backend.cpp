#include "common/cpu_backend.hpp"
#include "ipsecmb/contexts.hpp"
#include "ipsecmb/library.hpp"

namespace aesbench::ipsecmb {
namespace {

BackendInfo describe() {
  using enum Mode;
  BackendInfo info = common::cpu_backend_info(
      "ipsecmb", "Intel's Multi-Buffer Crypto for IPsec",
      {{.name = "jobs",
        .summary = "bursts of jobs, and direct GCM",
        .modes = {ecb, cbc, ctr, gcm, ccm, cbc_hmac_sha256, chacha20_poly1305},
        .batch_messages = {16, IMB_MAX_BURST_SIZE}}});
  info.settings = {common::library_setting("libIPSec_MB.so"),
                   Setting::choice("isa", {"auto", "256", "128", "sse"},
                                   "makes the library use only its AES code for vectors of that "
                                   "many bits; sse is its code without AVX"),
                   common::prefetch_setting(256)};
  return info;
}

class IpsecmbBackend final : public Backend {
 public:
  IpsecmbBackend() : Backend(describe()) {}

  Device probe(const std::string&, const Settings& settings) const override {
    const Library& library = library_for(settings);
    library.manager();
    return common::this_cpu("ipsecmb=" + library.version() + library.digest_pair());
  }

  std::string why_lacking(Cipher cipher, const Settings&) const override {
    return cipher == Cipher{Mode::ccm, 192} ? "ipsec-mb has CCM only for 128 and 256 bits" : "";
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    switch (request.cipher.mode) {
      case Mode::gcm:
        return open_gcm_bursts(request, keys);
      case Mode::ccm:
      case Mode::chacha20_poly1305:
        return open_aead_bursts(request, keys);
      case Mode::cbc_hmac_sha256:
        return open_cbc_hmac_bursts(request, keys);
      default:
        return open_job_bursts(request, keys);
    }
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<IpsecmbBackend>(); }

}  // namespace aesbench::ipsecmb
