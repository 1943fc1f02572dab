#include "common/cpu_backend.hpp"
#include "ipsecmb/contexts.hpp"
#include "ipsecmb/library.hpp"

namespace aesbench::ipsecmb {
namespace {

BackendInfo describe() {
  using enum Mode;
  BackendInfo info = common::cpu_backend_info("ipsecmb", "Intel's Multi-Buffer Crypto for IPsec",
                                              {{.name = "jobs",
                                                .summary = "bursts of jobs, and direct GCM",
                                                .modes = {ecb, cbc, ctr, gcm},
                                                .batch_messages = {16, IMB_MAX_BURST_SIZE}}});
  info.settings = {
      common::library_setting("libIPSec_MB.so"),
      Setting::choice(
          "isa", {"auto", "128", "sse"},
          "128 holds the library to AES on 128-bit vectors, and sse to its code without AVX")};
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

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return request.cipher.mode == Mode::gcm ? open_gcm_bursts(request, keys)
                                            : open_job_bursts(request, keys);
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<IpsecmbBackend>(); }

}  // namespace aesbench::ipsecmb
