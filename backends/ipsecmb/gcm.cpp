#include "common/gcm.hpp"
#include "common/cpu_backend.hpp"
#include "common/wipe.hpp"
#include "ipsecmb/contexts.hpp"
#include "ipsecmb/library.hpp"

namespace aesbench::ipsecmb {
namespace {

struct alignas(64) Key {
  ~Key() { common::wipe(&data, sizeof data); }

  gcm_key_data data;
};

template <bool Encrypting>
class Calls {
 public:
  explicit Calls(const Request& request) {
    const IMB_MGR& m = library_for(request.settings).manager();
    const Cipher c = request.cipher;
    prepare_ = for_key(c, m.gcm128_pre, m.gcm192_pre, m.gcm256_pre);
    begin_ = for_key(c, m.gcm128_init_var_iv, m.gcm192_init_var_iv, m.gcm256_init_var_iv);
    if (Encrypting) {
      at_once_ = for_key(c, m.gcm128_enc, m.gcm192_enc, m.gcm256_enc);
      update_ = for_key(c, m.gcm128_enc_update, m.gcm192_enc_update, m.gcm256_enc_update);
      finish_ = for_key(c, m.gcm128_enc_finalize, m.gcm192_enc_finalize, m.gcm256_enc_finalize);
    } else {
      at_once_ = for_key(c, m.gcm128_dec, m.gcm192_dec, m.gcm256_dec);
      update_ = for_key(c, m.gcm128_dec_update, m.gcm192_dec_update, m.gcm256_dec_update);
      finish_ = for_key(c, m.gcm128_dec_finalize, m.gcm192_dec_finalize, m.gcm256_dec_finalize);
    }
  }
  ~Calls() { common::wipe(&state_, sizeof state_); }

  void prepare(Bytes key, Key& prepared) const { prepare_(key.data(), &prepared.data); }

  [[gnu::always_inline]] bool process(const Key& key, const Message& message) {
    const auto& [iv, extra, in, out, bytes, given] = message;
    Block computed;
    std::uint8_t* tag = Encrypting ? given.data() : computed.data();
    if (iv.size() == usual_gcm_iv_bytes) [[likely]] {
      at_once_(&key.data, &state_, out, in, bytes, iv.data(), extra.data(), extra.size(), tag,
               given.size());
    } else {
      begin_(&key.data, &state_, iv.data(), iv.size(), extra.data(), extra.size());
      update_(&key.data, &state_, out, in, bytes);
      finish_(&key.data, &state_, tag, given.size());
    }
    return Encrypting || common::tag_matches(tag, given);
  }

 private:
  aes_gcm_pre_t prepare_;
  aes_gcm_init_var_iv_t begin_;
  aes_gcm_enc_dec_t at_once_;
  aes_gcm_enc_dec_update_t update_;
  aes_gcm_enc_dec_finalize_t finish_;
  alignas(64) gcm_context_data state_{};
};

template <bool Encrypting>
class GcmBursts final : public BurstContext {
 public:
  GcmBursts(const Request& request, std::span<const Bytes> keys)
      : calls_(request), keys_(keys.size()), prefetch_bytes_(common::prefetch_bytes(request)) {
    for (std::size_t i = 0; i < keys.size(); ++i) calls_.prepare(keys[i], keys_[i]);
  }

  void rekey(Bytes key) override { calls_.prepare(key, keys_[0]); }

  void submit(const Burst& burst) override {
    const Key* const keys = keys_.data();
    const Burst own = burst;  // which the library's calls cannot change, so it stays in registers
    for (std::size_t i = 0; i < own.messages.size(); ++i) {
      prefetch_next(own, i, prefetch_bytes_);
      const bool authentic = calls_.process(keys[own.messages[i].key], own.messages[i].message);
      if (!Encrypting) give_verdict(own, i, authentic);
    }
  }

  void repeat(Burst burst, std::uint64_t times, bool) override {
    const Message message = burst.messages[0].message;
    const Key& key = keys_[burst.messages[0].key];
    while (times > 0 && calls_.process(key, message)) --times;
    give_verdict(burst, 0, times == 0);
  }

 private:
  Calls<Encrypting> calls_;
  std::vector<Key> keys_;
  std::size_t prefetch_bytes_;
};

}  // namespace

std::unique_ptr<BurstContext> open_gcm_bursts(const Request& request, std::span<const Bytes> keys) {
  if (request.direction == Direction::encrypt)
    return std::make_unique<GcmBursts<true>>(request, keys);
  return std::make_unique<GcmBursts<false>>(request, keys);
}

}  // namespace aesbench::ipsecmb
