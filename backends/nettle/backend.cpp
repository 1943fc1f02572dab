#include <fmt/format.h>
#include <nettle/version.h>

#include <cstdlib>

#include "common/cpu_backend.hpp"
#include "nettle/contexts.hpp"

namespace aesbench::nettle {
namespace {

std::string version() {
  return fmt::format("{}.{}", nettle_version_major(), nettle_version_minor());
}

// Nettle then takes this list for the CPU's features, so an empty one masks them all.
std::optional<std::string> mask() {
  const char* features = secure_getenv("NETTLE_FAT_OVERRIDE");
  if (features == nullptr) return std::nullopt;
  return features;
}

std::string why_lacking(Cipher cipher) {
  if (cipher.mode != Mode::gcm_siv || has_gcm_siv()) return "";
  return "this aesbench was built against a Nettle without GCM-SIV; build it against 3.9 or later";
}

}  // namespace

std::unique_ptr<Backend> make_backend() {
  using enum Mode;
  return std::make_unique<common::LibraryBackend>(
      "nettle", "Nettle, under GnuTLS",
      Kernel{"direct",
             "the low-level mode functions",
             {ecb, cbc, ctr, cfb, xts, gcm, ccm, gcm_siv, cbc_hmac_sha256, chacha20_poly1305}},
      version, make_context, mask, why_lacking);
}

}  // namespace aesbench::nettle
