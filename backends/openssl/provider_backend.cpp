#include "openssl/provider_backend.hpp"

#include <fmt/format.h>

#include "common/cpu_backend.hpp"
#include "common/loaded_library.hpp"
#include "openssl/contexts.hpp"
#include "openssl/jobs.hpp"
#include "openssl/loaded_provider.hpp"

namespace aesbench::openssl {
namespace {

BackendInfo as_it_runs_on(const LoadedProvider& provider, BackendInfo info) {
  if (provider.is_openssls_own()) return info;
  info.on_cpu = false;
  info.capabilities = {.threads = true, .shares_buffers = true, .overlaps = true};
  return info;
}

class ProviderBackend final : public Backend {
 public:
  ProviderBackend(BackendInfo info, const LoadedProvider& provider)
      : Backend(as_it_runs_on(provider, std::move(info))), provider_(provider) {}

  Device probe(const std::string& kernel, const Settings& settings) const override {
    if (kernel == "no-aes" || settings.text("isa") != "auto") {
      throw Unsupported(
          "a provider picks its own instructions, so openssl:no-aes and openssl.isa do not apply "
          "to it");
    }
    if (provider_.is_openssls_own()) return common::this_cpu(provider_.versions);
    return {.name = provider_.name, .versions = provider_.versions};
  }

  std::string why_lacking(Cipher cipher, const Settings&) const override {
    if (cipher.mode == Mode::cbc_hmac_sha256) {
      return "a provider's cipher of that name authenticates before it encrypts, as TLS does, and "
             "aesbench times the opposite order";
    }
    if (provider_.algorithms.contains(to_string(cipher))) return "";
    return fmt::format("the provider '{}' lacks it, and no other is timed in its place",
                       provider_.name);
  }

  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    provider_.library.clear_errors();  // so that a failure gives its own cause
    return open_context(provider_.library, provider_.algorithms.at(to_string(request.cipher)),
                        request, key);
  }

  // At depth 1 it is called as most programs call it, outside any job.
  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    if (request.demand.depth == 1 || !capabilities().overlaps) {
      return open_one_by_one(request, keys, common::prefetch_bytes(request));
    }
    return bursts_as_jobs(provider_, request, keys);
  }

 private:
  const LoadedProvider& provider_;
};

}  // namespace

std::shared_ptr<const Backend> provider_backend(BackendInfo info, const Settings& settings) {
  const auto& provider = common::load_once<LoadedProvider>(
      settings.text("provider"), settings.text("config"), settings.text("library"));
  return std::make_shared<ProviderBackend>(std::move(info), provider);
}

}  // namespace aesbench::openssl
