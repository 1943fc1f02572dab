// GCM's text for a packet: a message of the usual shape, of up to 2 KiB. Only the last byte of its
// counter changes.
#pragma once

#include "native/gcm.hpp"

namespace aesbench::native {
namespace {

inline constexpr std::size_t most_packet_bytes = (HashKey::many_powers - 2) * block_bytes;

template <typename K>
ALWAYS_INLINE inline std::size_t longest_packet(const HashKey& key) {
  return (powers_made<K>(key) - 2) * block_bytes;
}

// A nonce of 12 bytes, a whole tag, up to a block of additional data, and some text.
ALWAYS_INLINE inline bool is_packet(const Message& message, std::size_t longest) {
  return __builtin_expect(message.iv.size() == usual_gcm_iv_bytes, true) &&
         __builtin_expect(message.tag.size() == block_bytes, true) &&
         __builtin_expect(message.additional_data.size() <= block_bytes, true) &&
         message.bytes - 1 < longest;  // no text wraps round
}

// What each block of keystream adds to the nonce.
struct Counts {
  constexpr Counts() {
    for (std::size_t i = 0; i < most_packet_bytes / block_bytes; ++i) {
      bytes[(i + 1) * block_bytes - 1] = i + 2;
    }
  }

  alignas(64) std::uint8_t bytes[most_packet_bytes] = {};
};
inline constexpr Counts counts;

// The nonce in every lane, ready for the first round.
template <typename K>
ALWAYS_INLINE inline auto whitened_nonce(const Message& message, const auto& schedule, int i = 0) {
  using V = Blocks<K::lanes>;
  return broadcast<V>(load_part<OneBlock>(message.iv.data(), 12)) ^
         K::template whitening<V>(schedule, i);
}

// With a power for each block, nothing is reduced before the tag. But if the key has to be fetched,
// it is quicker to fetch a few powers and use them again and again.
enum class Powers { for_each_block, for_one_run };

// GHASH runs between the rounds of AES. When encrypting it is a stride behind, since it needs the
// output.
template <typename K, bool Decrypting, Powers Uses, typename Keys = LoopSchedule<K>>
class Packet {
  using V = Blocks<K::lanes>;
  static constexpr int stride = K::holds_keys ? 4 : 8;  // vectors in flight
  static constexpr bool in_runs = Uses == Powers::for_one_run;
  using Sum = HashSum<K, V, in_runs ? Folding::made : Folding::read>;

 public:
  static constexpr std::size_t stride_bytes = stride * sizeof(V);

  ALWAYS_INLINE Packet(const Keys& schedule, const HashKey& key, const Message& message)
      : schedule_(schedule),
        in_(message.in),
        out_(message.out),
        bytes_(message.bytes),
        nonce_(whitened_nonce<K>(message, schedule)),
        key_(key),
        sum_(key, power_at(0)),
        lengths_(lengths_block(message.additional_data.size(), bytes_)) {
    const OneBlock opening = reverse_bytes(extra_block(message));
    if constexpr (in_runs) {
      carried_ = in_first_lane<V>(times_power<K, Folding::made>(key, opening));
    } else {
      sum_.add_ends(key, opening, power_at(0) + 1, lengths_);
    }
  }

  // It calls prefetch() before each stride, and before the tail.
  template <typename Prefetch>
  ALWAYS_INLINE void run(Untagged<K>& untagged, Prefetch prefetch) {
    const std::size_t tail_at = (bytes_ - 1) / stride_bytes * stride_bytes;
    if (!Decrypting && tail_at > 0) {
      prefetch();
      run_stride(Idle{});
    }
    while (at_ < tail_at) {
      prefetch();
      run_stride([&](int step) ALWAYS_INLINE { hash_stride(step); });
    }
    prefetch();
    const Tail<K> tail(bytes_ - at_);
    tail.template unrolled<stride>([&]<int N>() ALWAYS_INLINE { run_tail<N>(tail.last_bytes); });
    if constexpr (in_runs) sum_.add_closing(key_, lengths_);
    untagged.sum = sum_.unreduced();

    // Last, so that its rounds fill the wait for the last products.
    OneBlock mask[] = {lane<0>(nonce_) ^ OneBlock{0, 1ULL << 56}};
    K::template rounds<false>(schedule_, mask, [](int) ALWAYS_INLINE { return OneBlock{}; });
    untagged.tag_mask = mask[0];
  }

 private:
  // For the block at which a run begins. The last run has the lengths after it.
  ALWAYS_INLINE std::size_t power_at(std::size_t offset) const {
    const std::size_t left = bytes_ - offset;
    if (in_runs && left > hash_run_bytes) return hash_run_bytes / block_bytes;
    return (left + block_bytes - 1) / block_bytes + 1;
  }

  ALWAYS_INLINE V with_carry(int i, V reversed) const {
    return in_runs && i == 0 ? reversed ^ carried_ : reversed;
  }

  template <int N>
  ALWAYS_INLINE void add_keystream(V (&x)[N], auto text, auto between) const {
    UNROLLED for (int i = 0; i < N; ++i) x[i] = nonce_ ^ vectors_at<V>(counts.bytes + at_)(i);
    K::template rounds<false>(schedule_, x, text, between);
  }

  // Steps 0 to 7.
  ALWAYS_INLINE void hash_stride(int step) {
    constexpr int spacing = 8 / stride;
    const auto reversed = [&](int i) ALWAYS_INLINE {
      return with_carry(i, Decrypting ? reversed_at<V>(in_ + at_)(i) : behind_[i]);
    };
    if (step % spacing == 0) sum_.template add_step<stride>(step / spacing, reversed);
    if (step == 7) end_stride(Decrypting ? at_ + stride_bytes : at_);
  }

  ALWAYS_INLINE void end_stride(std::size_t hashed_bytes) {
    if (in_runs && (stride_bytes == hash_run_bytes || hashed_bytes % hash_run_bytes == 0)) {
      carried_ = in_first_lane<V>(sum_.reduced());
      sum_ = Sum(key_, power_at(hashed_bytes));
    } else {
      carried_ = V{};
      sum_.advance(stride_bytes);
    }
  }

  ALWAYS_INLINE void run_stride(auto between) {
    V x[stride];
    add_keystream(x, vectors_at<V>(in_ + at_), between);
    UNROLLED for (int i = 0; i < stride; ++i) {
      store(out_ + at_ + i * sizeof(V), x[i]);
      behind_[i] = reverse_bytes(x[i]);
    }
    at_ += stride_bytes;
  }

  // N whole vectors, and a last one.
  template <int N>
  ALWAYS_INLINE void run_tail(std::size_t last_bytes) {
    const V last = load_part<V>(in_ + at_ + N * sizeof(V), last_bytes);
    const auto text = [&](int i)
                          ALWAYS_INLINE { return i < N ? vectors_at<V>(in_ + at_)(i) : last; };
    V x[N + 1];
    const auto hash_tail = [&](int step) ALWAYS_INLINE {
      sum_.template add_step<N + 1>(step, [&](int i) ALWAYS_INLINE {
        return with_carry(i, reverse_bytes(Decrypting ? text(i) : x[i]));
      });
    };
    if constexpr (Decrypting) {
      add_keystream(x, text, hash_tail);
    } else {
      add_keystream(x, text, [&](int step) ALWAYS_INLINE {
        if (at_ > 0) hash_stride(step);
      });
      x[N] = keep_first(x[N], last_bytes);
      UNROLLED for (int step = 0; step <= N; ++step) hash_tail(step);
    }
    UNROLLED for (int i = 0; i < N; ++i) store(out_ + at_ + i * sizeof(V), x[i]);
    store_part(out_ + at_ + N * sizeof(V), x[N], last_bytes);
  }

  const Keys& schedule_;
  const std::uint8_t* const in_;
  std::uint8_t* const out_;
  const std::size_t bytes_;
  const V nonce_;
  const HashKey& key_;
  Sum sum_;
  const OneBlock lengths_;
  V carried_{};  // the hash so far, which joins the first block of a run
  std::size_t at_ = 0;
  V behind_[stride] = {};  // the last stride's output, with its bytes reversed
};

template <typename K, bool Decrypting, typename Keys>
ALWAYS_INLINE inline bool lone_packet(const Key& key, const Message& message) {
  const Keys schedule(key.data);
  Untagged<K> packet;
  Packet<K, Decrypting, Powers::for_each_block, Keys>(schedule, key.hash, message)
      .run(packet, []() ALWAYS_INLINE {});
  return settle_tag<Decrypting>(tag_of(packet), message);
}

// One message of any shape.
template <typename K, bool Decrypting>
bool gcm(const Key& key, const Message& message) {
  if constexpr (K::in_hardware) {
    if (is_packet(message, longest_packet<K>(key.hash))) {
      // So short a text loses more by moving its keys to registers than it gains.
      if (K::holds_keys && !Decrypting && message.bytes <= 256) {
        return lone_packet<K, Decrypting, Schedule>(key, message);
      }
      return lone_packet<K, Decrypting, LoopSchedule<K>>(key, message);
    }
  }
  Untagged<K> untagged;
  gcm_text<K, Decrypting>(key, message, untagged);
  return settle_tag<Decrypting>(tag_of(untagged), message);
}

}  // namespace
}  // namespace aesbench::native
