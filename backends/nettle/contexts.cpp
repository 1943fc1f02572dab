#include "nettle/contexts.hpp"

#include <nettle/aes.h>
#include <nettle/cbc.h>
#include <nettle/ccm.h>
#include <nettle/cfb.h>
#include <nettle/chacha-poly1305.h>
#include <nettle/ctr.h>
#include <nettle/gcm.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <nettle/xts.h>

#if NETTLE_VERSION_MAJOR >= 4 || NETTLE_VERSION_MINOR >= 9
#include <nettle/siv-gcm.h>
#endif

#include "aesbench/chain.hpp"
#include "common/cbc_hmac.hpp"
#include "common/gcm.hpp"
#include "common/wipe.hpp"

namespace aesbench::nettle {
namespace {

// Calls one of the functions that end a hash. From version 4 they take no length.
template <typename Function, typename... Arguments>
void write_digest(Function function, std::span<std::uint8_t> digest, Arguments... arguments) {
#if NETTLE_VERSION_MAJOR >= 4
  function(arguments..., digest.data());
#else
  function(arguments..., digest.size(), digest.data());
#endif
}

bool write_or_check_tag(const Message& message, const Block& computed, bool encrypting) {
  if (!encrypting) return common::tag_matches(computed.data(), message.tag);
  std::copy_n(computed.begin(), message.tag.size(), message.tag.begin());
  return true;
}

union Schedule {
  aes128_ctx aes128;
  aes192_ctx aes192;
  aes256_ctx aes256;
};

class AesContext final : public Context {
 public:
  explicit AesContext(const Request& request)
      : cipher_(request.cipher),
        encrypting_(request.direction == Direction::encrypt),
        inverse_(uses_inverse_cipher(cipher_.mode, request.direction)),
        aes_(cipher_.key_bits == 128   ? nettle_aes128
             : cipher_.key_bits == 192 ? nettle_aes192
                                       : nettle_aes256),
        blocks_(inverse_ ? aes_.decrypt : aes_.encrypt) {}
  ~AesContext() override { common::wipe(&keys_, sizeof keys_); }

  void rekey(Bytes key) override {
    (inverse_ ? aes_.set_decrypt_key : aes_.set_encrypt_key)(&keys_.data, key.data());
    if (cipher_.mode == Mode::xts) aes_.set_encrypt_key(&keys_.second, &key[aes_.key_size]);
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
    if (cipher_.mode == Mode::ccm) return process_ccm(message);
#ifdef SIV_GCM_DIGEST_SIZE
    if (cipher_.mode == Mode::gcm_siv) return process_gcm_siv(message);
#endif
    if (cipher_.mode != Mode::xts) refuse_mode(cipher_.mode);
    if (encrypting_) {
      xts_encrypt_message(&keys_.data, &keys_.second, blocks_, message.iv.data(), message.bytes,
                          message.out, message.in);
    } else {
      xts_decrypt_message(&keys_.data, &keys_.second, blocks_, aes_.encrypt, message.iv.data(),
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
    write_digest(gcm_digest, tag, &gcm, &keys_.hash, &keys_.data, blocks_);
    return write_or_check_tag(message, tag, encrypting_);
  }

  bool process_ccm(const Message& message) {
    const auto& [iv, extra, in, out, bytes, given] = message;
    ccm_ctx ccm;
    ccm_set_nonce(&ccm, &keys_.data, blocks_, iv.size(), iv.data(), extra.size(), bytes,
                  given.size());
    if (!extra.empty()) ccm_update(&ccm, &keys_.data, blocks_, extra.size(), extra.data());
    if (bytes > 0)
      (encrypting_ ? ccm_encrypt : ccm_decrypt)(&ccm, &keys_.data, blocks_, bytes, out, in);
    Block tag;
    write_digest(ccm_digest, std::span(tag).first(given.size()), &ccm, &keys_.data, blocks_);
    return write_or_check_tag(message, tag, encrypting_);
  }

#ifdef SIV_GCM_DIGEST_SIZE
  // Nettle's one call has the tag directly after the ciphertext, so both pass through a buffer.
  bool process_gcm_siv(const Message& message) {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    constexpr std::size_t max_bytes = 64 << 20;
    if (bytes > max_bytes)
      throw Unsupported("in the nettle backend, a GCM-SIV message may have at most 64 MiB");
    thread_local std::vector<std::uint8_t> sealed;
    const std::size_t sealed_bytes = bytes + tag.size();
    if (sealed.size() < sealed_bytes) sealed.resize(sealed_bytes);
    if (encrypting_) {
      siv_gcm_encrypt_message(&aes_, &keys_.data, &keys_.second, iv.size(), iv.data(), extra.size(),
                              extra.data(), sealed_bytes, sealed.data(), in);
      std::copy_n(sealed.data(), bytes, out);
      std::copy_n(&sealed[bytes], tag.size(), tag.begin());
      return true;
    }
    std::copy_n(in, bytes, sealed.data());
    std::ranges::copy(tag, &sealed[bytes]);
    return siv_gcm_decrypt_message(&aes_, &keys_.data, &keys_.second, iv.size(), iv.data(),
                                   extra.size(), extra.data(), bytes, out, sealed.data()) == 1;
  }
#endif

  Cipher cipher_;
  bool encrypting_;
  bool inverse_;
  const nettle_cipher& aes_;
  nettle_cipher_func* blocks_;
  alignas(16) Block iv_{};
  struct {
    alignas(16) Schedule data;
    alignas(16) Schedule second;  // XTS's for the tweak, or GCM-SIV's for one message
    alignas(16) gcm_key hash;
  } keys_{};
};

class ChachaContext final : public WholeMessages {
 public:
  explicit ChachaContext(const Request& request)
      : encrypting_(request.direction == Direction::encrypt) {}
  ~ChachaContext() override { common::wipe(&state_, sizeof state_); }

  void rekey(Bytes key) override { chacha_poly1305_set_key(&state_, key.data()); }

  bool process_whole(const Message& message) override {
    const Bytes extra = message.additional_data;
    chacha_poly1305_set_nonce(&state_, message.iv.data());
    if (!extra.empty()) chacha_poly1305_update(&state_, extra.size(), extra.data());
    (encrypting_ ? chacha_poly1305_encrypt : chacha_poly1305_decrypt)(&state_, message.bytes,
                                                                      message.out, message.in);
    Block tag;
    write_digest(chacha_poly1305_digest, tag, &state_);
    return write_or_check_tag(message, tag, encrypting_);
  }

 private:
  bool encrypting_;
  chacha_poly1305_ctx state_{};
};

struct Sha256 {
  using State = sha256_ctx;

  static void begin(State& state) { sha256_init(&state); }
  static void add(State& state, Bytes part) {
    if (!part.empty()) sha256_update(&state, part.size(), part.data());
  }
  static void finish(State& state, common::Sha256Digest& digest) {
    write_digest(sha256_digest, digest, &state);
  }
};

}  // namespace

std::unique_ptr<Context> make_context(const Request& request) {
  switch (request.cipher.mode) {
    case Mode::chacha20_poly1305:
      return std::make_unique<ChachaContext>(request);
    case Mode::cbc_hmac_sha256:
      return std::make_unique<common::CbcHmac<common::Hmac<Sha256>>>(
          request, std::make_unique<AesContext>(common::cbc_part_of(request)));
    default:
      return std::make_unique<AesContext>(request);
  }
}

bool has_gcm_siv() {
#ifdef SIV_GCM_DIGEST_SIZE
  return true;
#else
  return false;
#endif
}

}  // namespace aesbench::nettle
