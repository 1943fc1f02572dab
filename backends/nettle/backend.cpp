#include <fmt/format.h>
#include <nettle/aes.h>
#include <nettle/cbc.h>
#include <nettle/cfb.h>
#include <nettle/ctr.h>
#include <nettle/gcm.h>
#include <nettle/nettle-meta.h>
#include <nettle/version.h>
#include <nettle/xts.h>

#include <cstdlib>

#include "aesbench/chain.hpp"
#include "common/cpu_backend.hpp"
#include "common/gcm.hpp"
#include "common/wipe.hpp"

namespace aesbench::nettle {
namespace {

union Schedule {
  aes128_ctx aes128;
  aes192_ctx aes192;
  aes256_ctx aes256;
};

class NettleContext : public Context {
 public:
  explicit NettleContext(const Request& request)
      : cipher_(request.cipher),
        encrypting_(request.direction == Direction::encrypt),
        inverse_(uses_inverse_cipher(cipher_.mode, request.direction)),
        aes_(cipher_.key_bits == 128   ? nettle_aes128
             : cipher_.key_bits == 192 ? nettle_aes192
                                       : nettle_aes256),
        blocks_(inverse_ ? aes_.decrypt : aes_.encrypt) {}
  ~NettleContext() override { common::wipe(&keys_, sizeof keys_); }

  void rekey(Bytes key) override {
    (inverse_ ? aes_.set_decrypt_key : aes_.set_encrypt_key)(&keys_.data, key.data());
    if (cipher_.mode == Mode::xts) aes_.set_encrypt_key(&keys_.tweak, &key[aes_.key_size]);
    if (cipher_.mode == Mode::gcm) gcm_set_key(&keys_.hash, &keys_.data, blocks_);
  }

  void start(const Block& iv) override { iv_ = iv; }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    const auto run = [&](auto mode) {
      mode(&keys_.data, blocks_, block_bytes, iv_.data(), bytes, out, in);
    };
    switch (cipher_.mode) {
      case Mode::ecb:
        return blocks_(&keys_.data, bytes, out, in);
      case Mode::cbc:
        return encrypting_ ? encrypt_cbc(in, out, bytes) : run(cbc_decrypt);
      case Mode::ctr:
        return run(ctr_crypt);
      case Mode::cfb:
        return run(encrypting_ ? cfb_encrypt : cfb_decrypt);
      default:
        refuse_mode(cipher_.mode);
    }
  }

  bool process_whole(const Message& message) override {
    if (cipher_.mode == Mode::gcm) return process_gcm(message);
    if (encrypting_) {
      xts_encrypt_message(&keys_.data, &keys_.tweak, blocks_, message.iv.data(), message.bytes,
                          message.out, message.in);
    } else {
      xts_decrypt_message(&keys_.data, &keys_.tweak, blocks_, aes_.encrypt, message.iv.data(),
                          message.bytes, message.out, message.in);
    }
    return true;
  }

 private:
  // These have assembly of their own, which the generic cbc_encrypt() does not reach.
  void encrypt_cbc(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
    if (cipher_.key_bits == 128)
      return cbc_aes128_encrypt(&keys_.data.aes128, iv_.data(), bytes, out, in);
    if (cipher_.key_bits == 192)
      return cbc_aes192_encrypt(&keys_.data.aes192, iv_.data(), bytes, out, in);
    cbc_aes256_encrypt(&keys_.data.aes256, iv_.data(), bytes, out, in);
  }

  bool process_gcm(const Message& message) {
    gcm_ctx gcm;
    gcm_set_iv(&gcm, &keys_.hash, message.iv.size(), message.iv.data());
    if (const Bytes extra = message.additional_data; !extra.empty()) {
      gcm_update(&gcm, &keys_.hash, extra.size(), extra.data());
    }
    (encrypting_ ? gcm_encrypt : gcm_decrypt)(&gcm, &keys_.hash, &keys_.data, blocks_,
                                              message.bytes, message.out, message.in);
    Block tag;
#if NETTLE_VERSION_MAJOR >= 4
    gcm_digest(&gcm, &keys_.hash, &keys_.data, blocks_, tag.data());
#else
    gcm_digest(&gcm, &keys_.hash, &keys_.data, blocks_, tag.size(), tag.data());
#endif
    if (!encrypting_) return common::tag_matches(tag.data(), message.tag);
    std::copy_n(tag.begin(), message.tag.size(), message.tag.begin());
    return true;
  }

  Cipher cipher_;
  bool encrypting_;
  bool inverse_;
  const nettle_cipher& aes_;
  nettle_cipher_func* blocks_;
  alignas(16) Block iv_{};
  struct {
    alignas(16) Schedule data;
    alignas(16) Schedule tweak;
    alignas(16) gcm_key hash;
  } keys_{};
};

std::string version() {
  return fmt::format("{}.{}", nettle_version_major(), nettle_version_minor());
}

// Nettle then takes this list for the CPU's features, so an empty one masks them all.
std::optional<std::string> mask() {
  const char* features = secure_getenv("NETTLE_FAT_OVERRIDE");
  if (features == nullptr) return std::nullopt;
  return features;
}

}  // namespace

std::unique_ptr<Backend> make_backend() {
  using enum Mode;
  return std::make_unique<common::LibraryBackend>(
      "nettle", "Nettle, under GnuTLS",
      Kernel{"direct", "the low-level mode functions", {ecb, cbc, ctr, cfb, xts, gcm}}, version,
      common::make_context<NettleContext>, mask);
}

}  // namespace aesbench::nettle
