#pragma once

#include "aesbench/cipher.hpp"
#include "common/wipe.hpp"
#include "ipsecmb/library.hpp"

namespace aesbench::ipsecmb {

struct RoundKeys {
  ~RoundKeys() { common::wipe(this, sizeof *this); }

  void expand(const IMB_MGR& m, Cipher cipher, Bytes key) {
    for_key(cipher, m.keyexp_128, m.keyexp_192, m.keyexp_256)(key.data(), forward, inverse);
  }

  alignas(64) std::uint8_t forward[15 * block_bytes];
  alignas(64) std::uint8_t inverse[15 * block_bytes];
};

}  // namespace aesbench::ipsecmb
