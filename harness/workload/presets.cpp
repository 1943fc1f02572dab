#include "workload/presets.hpp"

#include "workload/mix.hpp"

namespace aesbench {

std::span<const Preset> presets() {
  static constexpr Preset all[] = {
      {.name = "esp-imix",
       .summary = "IPsec ESP packets of the simple IMIX",
       .mix = "44x7+580x4+1504x1",
       .cipher = {Mode::gcm, 128},
       .aad_bytes = 8},
      {.name = "wireguard",
       .summary = "WireGuard packets of the simple IMIX",
       .mix = "48x7+576x4+1504x1",
       .cipher = {Mode::chacha20_poly1305, 256}},
      {.name = "quic",
       .summary = "QUIC packets",
       .mix = "1200x1",
       .cipher = {Mode::gcm, 128},
       .aad_bytes = 13},
      {.name = "tls",
       .summary = "full TLS 1.3 records",
       .mix = "16385x1",
       .cipher = {Mode::gcm, 128},
       .aad_bytes = 5},
      {.name = "dm-crypt",
       .summary = "consecutive disk sectors, with plain64 tweaks",
       .mix = "512x1",
       .cipher = {Mode::xts, 256},
       .sector_step = 1},
      {.name = "dm-crypt-4k",
       .summary = "large sectors, whose numbers step by 8",
       .mix = "4096x1",
       .cipher = {Mode::xts, 256},
       .sector_step = 8},
      {.name = "zfs",
       .summary = "ZFS records of the default size",
       .mix = "131072x1",
       .cipher = {Mode::gcm, 256}},
      {.name = "pages",
       .summary = "SQLCipher's database pages, each with its own IV",
       .mix = "4016x1",
       .cipher = {Mode::cbc, 256}},
  };
  return all;
}

Workload workload_of(const Preset& preset) {
  Workload workload = workload_of(parse_mix(preset.mix));
  workload.name = preset.name;
  workload.cipher = preset.cipher;
  workload.aad_bytes = preset.aad_bytes;
  workload.sector_step = preset.sector_step;
  return workload;
}

}  // namespace aesbench
