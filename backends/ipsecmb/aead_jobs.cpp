#include <algorithm>

#include "common/gcm.hpp"
#include "ipsecmb/contexts.hpp"
#include "ipsecmb/round_keys.hpp"

namespace aesbench::ipsecmb {
namespace {

constexpr std::size_t max_ccm_additional_bytes = 46;

class AeadBursts final : public BurstContext {
 public:
  AeadBursts(const Request& request, std::span<const Bytes> keys)
      : library_(library_for(request.settings)),
        cipher_(request.cipher),
        is_ccm_(cipher_.mode == Mode::ccm),
        encrypting_(request.direction == Direction::encrypt),
        keys_(keys.size()),
        jobs_(std::min<std::size_t>(request.demand.burst, IMB_MAX_BURST_SIZE)),
        computed_tags_(jobs_.size()) {
    describe(jobs_[0]);
    std::fill(jobs_.begin() + 1, jobs_.end(), jobs_[0]);
    for (std::size_t i = 0; i < keys.size(); ++i) set_key(keys[i], keys_[i]);
  }

  void rekey(Bytes key) override { set_key(key, keys_[0]); }

  void submit(const Burst& burst) override {
    if (is_ccm_) {
      for (const KeyedMessage& keyed : burst.messages) check_ccm_lengths(keyed.message);
    }
    for (std::size_t first = 0; first < burst.messages.size(); first += jobs_.size()) {
      const std::size_t count = std::min(jobs_.size(), burst.messages.size() - first);
      for (std::size_t i = 0; i < count; ++i) fill_job(i, burst.messages[first + i]);
      run_jobs(static_cast<std::uint32_t>(count));
      if (encrypting_) continue;
      for (std::size_t i = 0; i < count; ++i) {
        const Bytes given = burst.messages[first + i].message.tag;
        give_verdict(burst, first + i, common::tag_matches(computed_tags_[i].data(), given));
      }
    }
  }

 private:
  static void check_ccm_lengths(const Message& message) {
    if (message.bytes > max_lane_bytes ||
        message.additional_data.size() > max_ccm_additional_bytes) {
      throw Unsupported(
          "ipsec-mb's CCM takes up to 65,534 bytes of text, and up to 46 bytes of additional data");
    }
  }

  // What all the jobs have in common.
  void describe(IMB_JOB& job) const {
    job.cipher_mode = is_ccm_ ? IMB_CIPHER_CCM : IMB_CIPHER_CHACHA20_POLY1305;
    job.hash_alg = is_ccm_ ? IMB_AUTH_AES_CCM : IMB_AUTH_CHACHA20_POLY1305;
    job.cipher_direction = encrypting_ ? IMB_DIR_ENCRYPT : IMB_DIR_DECRYPT;
    // CCM's tag is of the plaintext, and Poly1305's of the ciphertext.
    job.chain_order = encrypting_ == is_ccm_ ? IMB_ORDER_HASH_CIPHER : IMB_ORDER_CIPHER_HASH;
    job.key_len_in_bytes = cipher_.key_bytes();
    library_.set_session(job);
  }

  void set_key(Bytes key, RoundKeys& prepared) const {
    if (is_ccm_) return prepared.expand(library_.manager(), cipher_, key);
    std::ranges::copy(key, prepared.forward);  // ChaCha20 has no schedule
  }

  void fill_job(std::size_t place, const KeyedMessage& keyed) {
    const auto& [iv, extra, in, out, bytes, tag] = keyed.message;
    IMB_JOB& job = jobs_[place];
    job.enc_keys = job.dec_keys = keys_[keyed.key].forward;
    job.iv = iv.data();
    job.iv_len_in_bytes = iv.size();
    job.src = in;
    job.dst = out;
    job.msg_len_to_cipher_in_bytes = bytes;
    job.msg_len_to_hash_in_bytes = bytes;
    job.auth_tag_output = encrypting_ ? tag.data() : computed_tags_[place].data();
    job.auth_tag_output_len_in_bytes = tag.size();
    if (is_ccm_) {
      job.u.CCM = {extra.data(), extra.size()};
    } else {
      job.u.CHACHA20_POLY1305 = {extra.data(), extra.size(), nullptr};
    }
  }

  // Of the library's ways in, these were the fastest. Only CCM has a burst of its own, from 2.0.
  void run_jobs(std::uint32_t count) {
    IMB_MGR* m = &library_.manager();
#ifdef IMB_SUBMIT_AEAD_BURST
    if (is_ccm_) {
      const auto key_bytes = static_cast<IMB_KEY_SIZE_BYTES>(jobs_[0].key_len_in_bytes);
      if (IMB_SUBMIT_AEAD_BURST_NOCHECK(m, jobs_.data(), count, IMB_CIPHER_CCM,
                                        jobs_[0].cipher_direction, key_bytes) != count) {
        library_.fail();
      }
      return;
    }
#endif
    IMB_JOB* queued[IMB_MAX_BURST_SIZE];
    if (IMB_GET_NEXT_BURST(m, count, queued) != count) library_.fail();
    for (std::uint32_t i = 0; i < count; ++i) *queued[i] = jobs_[i];
    std::uint32_t done = IMB_SUBMIT_BURST_NOCHECK(m, count, queued);
    if (done < count) done += IMB_FLUSH_BURST(m, count - done, queued);
    if (done != count) library_.fail();
  }

  const Library& library_;
  Cipher cipher_;
  bool is_ccm_;
  bool encrypting_;
  std::vector<RoundKeys> keys_;
  std::vector<IMB_JOB> jobs_;
  std::vector<Block> computed_tags_;
};

}  // namespace

std::unique_ptr<BurstContext> open_aead_bursts(const Request& request,
                                               std::span<const Bytes> keys) {
  return std::make_unique<AeadBursts>(request, keys);
}

}  // namespace aesbench::ipsecmb
