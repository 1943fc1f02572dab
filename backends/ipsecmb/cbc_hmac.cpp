#include "common/cbc_hmac.hpp"

#include <algorithm>

#include "ipsecmb/contexts.hpp"
#include "ipsecmb/round_keys.hpp"

namespace aesbench::ipsecmb {
namespace {

struct KeyPair {
  ~KeyPair() {
    common::wipe(inner.data(), inner.size());
    common::wipe(outer.data(), outer.size());
  }

  RoundKeys aes;
  // SHA-256's state after each of HMAC's padded keys.
  common::Sha256Digest inner;
  common::Sha256Digest outer;
};

// A burst of CBC jobs and a burst of HMAC jobs, in the order of the direction. That is faster
// than jobs that chain the two.
class CbcHmacBursts final : public BurstContext {
 public:
  CbcHmacBursts(const Request& request, std::span<const Bytes> keys)
      : library_(library_for(request.settings)),
        cipher_(request.cipher),
        encrypting_(request.direction == Direction::encrypt),
        keys_(keys.size()),
        jobs_(std::min<std::size_t>(request.demand.burst, IMB_MAX_BURST_SIZE)),
        computed_tags_(jobs_.size()),
        gathered_(jobs_.size()) {
    describe(jobs_[0]);
    std::fill(jobs_.begin() + 1, jobs_.end(), jobs_[0]);
    for (std::size_t i = 0; i < keys.size(); ++i) set_key(keys[i], keys_[i]);
  }

  void rekey(Bytes key) override { set_key(key, keys_[0]); }

  void submit(const Burst& burst) override {
    for (const auto& [message, key] : burst.messages) {
      if (message.additional_data.size() + message.iv.size() + message.bytes > max_lane_bytes) {
        throw Unsupported(
            "ipsec-mb's HMAC takes up to 65,534 bytes, counting the additional data and the IV");
      }
    }
    for (std::size_t first = 0; first < burst.messages.size(); first += jobs_.size()) {
      const std::size_t count = std::min(jobs_.size(), burst.messages.size() - first);
      const Messages messages = burst.messages.subspan(first, count);
      if (encrypting_) run_cbc(messages);
      compute_tags(messages);
      if (!encrypting_) run_cbc(messages);
      for (std::size_t i = 0; i < count; ++i) {
        const std::span tag = messages[i].message.tag;
        if (encrypting_) {
          std::copy_n(computed_tags_[i].begin(), tag.size(), tag.begin());
        } else {
          give_verdict(burst, first + i, common::tag_matches(computed_tags_[i].data(), tag));
        }
      }
    }
  }

 private:
  using Messages = std::span<const KeyedMessage>;

  // What all the jobs have in common.
  void describe(IMB_JOB& job) const {
    job.cipher_mode = IMB_CIPHER_CBC;
    job.hash_alg = IMB_AUTH_HMAC_SHA_256;
    job.cipher_direction = encrypting_ ? IMB_DIR_ENCRYPT : IMB_DIR_DECRYPT;
    job.chain_order = encrypting_ ? IMB_ORDER_CIPHER_HASH : IMB_ORDER_HASH_CIPHER;
    job.key_len_in_bytes = cipher_.key_bits / 8;
    job.iv_len_in_bytes = block_bytes;
    job.auth_tag_output_len_in_bytes = block_bytes;
  }

  void set_key(Bytes key, KeyPair& prepared) const {
    const IMB_MGR* m = &library_.manager();
    prepared.aes.expand(*m, cipher_, key);
    const common::PaddedKeys padded(key.last(cipher_.info().mac_key_bytes));
    IMB_SHA256_ONE_BLOCK(m, padded.inner.data(), prepared.inner.data());
    IMB_SHA256_ONE_BLOCK(m, padded.outer.data(), prepared.outer.data());
  }

  void run_cbc(Messages messages) {
    std::uint32_t count = 0;
    for (const auto& [message, key] : messages) {
      if (message.bytes == 0) continue;  // the library takes no empty job
      IMB_JOB& job = jobs_[count++];
      job.enc_keys = keys_[key].aes.forward;
      job.dec_keys = keys_[key].aes.inverse;
      job.iv = message.iv.data();
      job.src = message.in;
      job.dst = message.out;
      job.msg_len_to_cipher_in_bytes = message.bytes;
    }
    const auto key_bytes = static_cast<IMB_KEY_SIZE_BYTES>(jobs_[0].key_len_in_bytes);
    IMB_MGR* m = &library_.manager();
    if (IMB_SUBMIT_CIPHER_BURST_NOCHECK(m, jobs_.data(), count, IMB_CIPHER_CBC,
                                        jobs_[0].cipher_direction, key_bytes) != count) {
      library_.fail();
    }
  }

  void compute_tags(Messages messages) {
    std::uint32_t count = 0;
    for (const auto& [message, key] : messages) {
      const Bytes packet = packet_of(message, gathered_[count]);
      IMB_JOB& job = jobs_[count];
      job.src = packet.data();
      job.msg_len_to_hash_in_bytes = packet.size();
      job.u.HMAC = {keys_[key].inner.data(), keys_[key].outer.data()};
      job.auth_tag_output = computed_tags_[count++].data();
    }
    IMB_MGR* m = &library_.manager();
    if (IMB_SUBMIT_HASH_BURST_NOCHECK(m, jobs_.data(), count, IMB_AUTH_HMAC_SHA_256) != count) {
      library_.fail();
    }
  }

  // A job hashes one run of bytes, so parts that lie apart are copied together.
  Bytes packet_of(const Message& message, std::vector<std::uint8_t>& copy) const {
    const Bytes ciphertext(encrypting_ ? message.out : message.in, message.bytes);
    const Bytes packet = common::packet_in_line(message, ciphertext.data());
    if (!packet.empty()) return packet;
    copy.clear();
    for (const Bytes part : {message.additional_data, message.iv, ciphertext}) {
      copy.insert(copy.end(), part.begin(), part.end());
    }
    return copy;
  }

  const Library& library_;
  Cipher cipher_;
  bool encrypting_;
  std::vector<KeyPair> keys_;
  std::vector<IMB_JOB> jobs_;
  std::vector<Block> computed_tags_;
  std::vector<std::vector<std::uint8_t>> gathered_;
};

}  // namespace

std::unique_ptr<BurstContext> open_cbc_hmac_bursts(const Request& request,
                                                   std::span<const Bytes> keys) {
  return std::make_unique<CbcHmacBursts>(request, keys);
}

}  // namespace aesbench::ipsecmb
