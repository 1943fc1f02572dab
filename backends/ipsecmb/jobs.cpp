#include <utility>

#include "aesbench/chain.hpp"
#include "ipsecmb/contexts.hpp"
#include "ipsecmb/library.hpp"
#include "ipsecmb/round_keys.hpp"

namespace aesbench::ipsecmb {
namespace {

IMB_CIPHER_MODE library_mode(Mode mode) {
  if (mode == Mode::ecb) return IMB_CIPHER_ECB;
  if (mode == Mode::cbc) return IMB_CIPHER_CBC;
  if (mode == Mode::ctr) return IMB_CIPHER_CNTR;
  refuse_mode(mode);
}

// Collects jobs of one cipher, and hands them to the library together.
class JobList {
 public:
  JobList(const Request& request, std::size_t capacity)
      : library_(library_for(request.settings)), cipher_(request.cipher), jobs_(capacity) {
    const bool inverse = uses_inverse_cipher(cipher_.mode, request.direction);
    for (IMB_JOB& job : jobs_) {
      job.cipher_mode = library_mode(cipher_.mode);
      job.cipher_direction = inverse ? IMB_DIR_DECRYPT : IMB_DIR_ENCRYPT;
      job.chain_order = inverse ? IMB_ORDER_HASH_CIPHER : IMB_ORDER_CIPHER_HASH;
      job.hash_alg = IMB_AUTH_NULL;
      job.key_len_in_bytes = cipher_.key_bytes();
      job.iv_len_in_bytes = cipher_.iv_bytes();
    }
  }

  void expand(Bytes key, RoundKeys& expanded) const {
    expanded.expand(library_.manager(), cipher_, key);
  }

  // The library counts in the low 32 bits only, and holds other modes' lengths in 16.
  std::uint64_t room(const Chain& chain) const {
    return cipher_.mode == Mode::ctr ? chain.bytes_before_carry() : 63 << 10;
  }

  // `iv` must stand until the job is submitted.
  void add(const RoundKeys& key, const std::uint8_t* iv, const std::uint8_t* in, std::uint8_t* out,
           std::size_t bytes) {
    IMB_JOB& job = jobs_[count_++];
    job.enc_keys = key.forward;
    job.dec_keys = key.inverse;
    job.iv = iv;
    job.src = in;
    job.dst = out;
    job.msg_len_to_cipher_in_bytes = bytes;
    if (count_ == jobs_.size()) submit();
  }

  // A burst is the shortest way in, but version 1.3 has none for ECB.
  void submit() {
    const auto count = static_cast<std::uint32_t>(std::exchange(count_, 0));
    if (count == 0) return;
    IMB_MGR* m = &library_.manager();
    if (cipher_.mode == Mode::ecb) {
      for (std::uint32_t i = 0; i < count; ++i) submit_alone(m, jobs_[i]);
    } else if (IMB_SUBMIT_CIPHER_BURST_NOCHECK(
                   m, jobs_.data(), count, jobs_[0].cipher_mode, jobs_[0].cipher_direction,
                   static_cast<IMB_KEY_SIZE_BYTES>(jobs_[0].key_len_in_bytes)) != count) {
      library_.fail();
    }
  }

  // Any length, in pieces that each wait for the one before.
  void run_chained(const RoundKeys& key, Chain& chain, const std::uint8_t* in, std::uint8_t* out,
                   std::size_t bytes) {
    while (bytes > 0) {
      const auto piece = static_cast<std::size_t>(std::min<std::uint64_t>(bytes, room(chain)));
      chain.for_each_chunk(in, out, piece, piece, [&](const Chunk& chunk) {
        add(key, chunk.iv.data(), chunk.in, chunk.out, chunk.bytes);
        submit();
      });
      in += piece;
      out += piece;
      bytes -= piece;
    }
  }

 private:
  void submit_alone(IMB_MGR* m, const IMB_JOB& job) const {
    *IMB_GET_NEXT_JOB(m) = job;
    const IMB_JOB* done = IMB_SUBMIT_JOB_NOCHECK(m);
    if (done == nullptr) done = IMB_FLUSH_JOB(m);
    if (done == nullptr || done->status != IMB_STATUS_COMPLETED) library_.fail();
  }

  const Library& library_;
  Cipher cipher_;
  std::vector<IMB_JOB> jobs_;
  std::size_t count_ = 0;
};

class JobBursts final : public BurstContext {
 public:
  JobBursts(const Request& request, std::span<const Bytes> keys)
      : jobs_(request, std::min<std::size_t>(request.demand.burst, IMB_MAX_BURST_SIZE)),
        chain_(request.cipher.mode, request.direction),
        keys_(keys.size()) {
    for (std::size_t i = 0; i < keys.size(); ++i) jobs_.expand(keys[i], keys_[i]);
  }

  void rekey(Bytes key) override { jobs_.expand(key, keys_[0]); }

  void submit(const Burst& burst) override {
    for (const auto& [message, key] : burst.messages) {
      chain_.start(iv_block(message));
      if (message.bytes <= jobs_.room(chain_)) {
        jobs_.add(keys_[key], message.iv.data(), message.in, message.out, message.bytes);
      } else {
        jobs_.run_chained(keys_[key], chain_, message.in, message.out, message.bytes);
      }
    }
    jobs_.submit();
  }

  void repeat(Burst burst, std::uint64_t times, bool chains) override {
    const auto [message, key] = burst.messages[0];
    const Block iv = iv_block(message);
    chain_.start(iv);
    for (; times > 0; --times) {
      if (!chains) chain_.start(iv);
      jobs_.run_chained(keys_[key], chain_, message.in, message.out, message.bytes);
    }
  }

 private:
  JobList jobs_;
  Chain chain_;
  std::vector<RoundKeys> keys_;
};

}  // namespace

std::unique_ptr<BurstContext> open_job_bursts(const Request& request, std::span<const Bytes> keys) {
  return std::make_unique<JobBursts>(request, keys);
}

}  // namespace aesbench::ipsecmb
