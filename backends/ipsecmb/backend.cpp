#include <fmt/format.h>
#include <intel-ipsec-mb.h>

#include "common/chain.hpp"
#include "common/cpu_backend.hpp"
#include "common/key_schedule.hpp"

namespace aesbench::ipsecmb {
namespace {

using Manager = std::unique_ptr<IMB_MGR, decltype(&free_mb_mgr)>;

// A manager takes long to make, and holds no job between our calls, so each thread keeps one.
IMB_MGR& manager() {
  thread_local const Manager kept = [] {
    Manager made(alloc_mb_mgr(0), free_mb_mgr);
    if (!made) throw DeviceError("alloc_mb_mgr failed");
    init_mb_mgr_auto(made.get(), nullptr);
    if (const int error = imb_get_errno(made.get()); error != 0)
      throw Unavailable(imb_get_strerror(error));
    return made;
  }();
  return *kept;
}

template <typename Value>
Value for_key(Cipher cipher, Value aes128, Value aes192, Value aes256) {
  return cipher.key_bits == 128 ? aes128 : cipher.key_bits == 192 ? aes192 : aes256;
}

// ECB, CBC and CTR, as jobs.
class JobContext final : public Context {
 public:
  explicit JobContext(const Request& request)
      : cipher_(request.cipher), chain_(cipher_.mode, request.direction) {
    const bool inverse = common::uses_inverse_cipher(cipher_.mode, request.direction);
    job_.cipher_mode = cipher_.mode == Mode::ecb   ? IMB_CIPHER_ECB
                       : cipher_.mode == Mode::cbc ? IMB_CIPHER_CBC
                                                   : IMB_CIPHER_CNTR;
    job_.cipher_direction = inverse ? IMB_DIR_DECRYPT : IMB_DIR_ENCRYPT;
    job_.chain_order = inverse ? IMB_ORDER_HASH_CIPHER : IMB_ORDER_CIPHER_HASH;
    job_.hash_alg = IMB_AUTH_NULL;
    job_.enc_keys = keys_[0];
    job_.dec_keys = keys_[1];
    job_.key_len_in_bytes = cipher_.key_bytes();
    job_.iv_len_in_bytes = cipher_.iv_bytes();
  }
  ~JobContext() override { common::wipe(keys_, sizeof keys_); }

  void rekey(Bytes key) override {
    const IMB_MGR& m = manager();
    for_key(cipher_, m.keyexp_128, m.keyexp_192, m.keyexp_256)(key.data(), keys_[0], keys_[1]);
  }

  void start(const Block& iv) override { chain_.start(iv); }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    while (bytes > 0) {
      const std::size_t piece = static_cast<std::size_t>(std::min<std::uint64_t>(bytes, room()));
      chain_.for_each_chunk(in, out, piece, piece,
                            [&](const common::Chunk& chunk) { submit(chunk); });
      in += piece;
      out += piece;
      bytes -= piece;
    }
  }

 private:
  // The library counts in the low 32 bits only, and holds other modes' lengths in 16.
  std::uint64_t room() const {
    return cipher_.mode == Mode::ctr ? chain_.bytes_before_carry() : 63 << 10;
  }

  // A burst is the shortest way in, but this version has none for ECB.
  void submit(const common::Chunk& chunk) {
    IMB_MGR* m = &manager();
    job_.src = chunk.in;
    job_.dst = chunk.out;
    job_.iv = chunk.iv.data();
    job_.msg_len_to_cipher_in_bytes = chunk.bytes;
    const IMB_JOB* done = &job_;
    if (cipher_.mode == Mode::ecb) {
      *IMB_GET_NEXT_JOB(m) = job_;
      done = IMB_SUBMIT_JOB_NOCHECK(m);
      if (done == nullptr) done = IMB_FLUSH_JOB(m);
    } else if (IMB_SUBMIT_CIPHER_BURST_NOCHECK(
                   m, &job_, 1, job_.cipher_mode, job_.cipher_direction,
                   static_cast<IMB_KEY_SIZE_BYTES>(job_.key_len_in_bytes)) != 1) {
      done = nullptr;
    }
    if (done == nullptr || done->status != IMB_STATUS_COMPLETED) {
      throw DeviceError(fmt::format("ipsec-mb: {}", imb_get_strerror(imb_get_errno(m))));
    }
  }

  Cipher cipher_;
  common::Chain chain_;
  IMB_JOB job_{};
  alignas(16) std::uint8_t keys_[2][15 * block_bytes]{};
};

// GCM, through the direct calls.
class GcmContext final : public Context {
 public:
  explicit GcmContext(const Request& request)
      : encrypting_(request.direction == Direction::encrypt) {
    const IMB_MGR& m = manager();
    const Cipher c = request.cipher;
    prepare_ = for_key(c, m.gcm128_pre, m.gcm192_pre, m.gcm256_pre);
    begin_ = for_key(c, m.gcm128_init_var_iv, m.gcm192_init_var_iv, m.gcm256_init_var_iv);
    if (encrypting_) {
      at_once_ = for_key(c, m.gcm128_enc, m.gcm192_enc, m.gcm256_enc);
      update_ = for_key(c, m.gcm128_enc_update, m.gcm192_enc_update, m.gcm256_enc_update);
      finish_ = for_key(c, m.gcm128_enc_finalize, m.gcm192_enc_finalize, m.gcm256_enc_finalize);
    } else {
      at_once_ = for_key(c, m.gcm128_dec, m.gcm192_dec, m.gcm256_dec);
      update_ = for_key(c, m.gcm128_dec_update, m.gcm192_dec_update, m.gcm256_dec_update);
      finish_ = for_key(c, m.gcm128_dec_finalize, m.gcm192_dec_finalize, m.gcm256_dec_finalize);
    }
  }
  ~GcmContext() override {
    common::wipe(&key_, sizeof key_);
    common::wipe(&state_, sizeof state_);
  }

  void rekey(Bytes key) override { prepare_(key.data(), &key_); }
  void start(const Block&) override { throw Unsupported("GCM takes whole messages"); }
  void process(const std::uint8_t*, std::uint8_t*, std::size_t) override { start({}); }

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, given] = message;
    Block computed;
    std::uint8_t* tag = encrypting_ ? given.data() : computed.data();
    if (iv.size() == 12) {
      at_once_(&key_, &state_, out, in, bytes, iv.data(), extra.data(), extra.size(), tag,
               given.size());
    } else {
      begin_(&key_, &state_, iv.data(), iv.size(), extra.data(), extra.size());
      update_(&key_, &state_, out, in, bytes);
      finish_(&key_, &state_, tag, given.size());
    }
    return encrypting_ || common::tag_matches(tag, given);
  }

 private:
  bool encrypting_;
  aes_gcm_pre_t prepare_;
  aes_gcm_init_var_iv_t begin_;
  aes_gcm_enc_dec_t at_once_;
  aes_gcm_enc_dec_update_t update_;
  aes_gcm_enc_dec_finalize_t finish_;
  alignas(64) gcm_key_data key_{};
  gcm_context_data state_{};
};

std::string version() {
  manager();
  return imb_get_version_str();
}

std::unique_ptr<Context> open(const Request& request) {
  return request.cipher.mode == Mode::gcm ? common::make_context<GcmContext>(request)
                                          : common::make_context<JobContext>(request);
}

}  // namespace

std::unique_ptr<Backend> make_backend() {
  using enum Mode;
  return std::make_unique<common::LibraryBackend>(
      "ipsecmb", "Intel's Multi-Buffer Crypto for IPsec",
      Kernel{"jobs", "one job at a time, and direct GCM", {ecb, cbc, ctr, gcm}}, version, open);
}

}  // namespace aesbench::ipsecmb
