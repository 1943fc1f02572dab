// GCM's text for a packet: a message of the usual shape, for each of whose blocks the key has a
// power. Nothing is reduced before the tag, and only the last byte of its counter changes.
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

// GHASH runs between the rounds of AES. When encrypting it is a stride behind, since it needs the
// output.
template <typename K, bool Decrypting, Folding Folds, typename Keys = LoopSchedule<K>>
class Packet {
  using V = Blocks<K::lanes>;
  static constexpr int stride = K::holds_keys ? 4 : 8;  // vectors in flight
  static constexpr std::size_t stride_bytes = stride * sizeof(V);

 public:
  ALWAYS_INLINE Packet(const Keys& schedule, const HashKey& key, const Message& message)
      : schedule_(schedule),
        in_(message.in),
        out_(message.out),
        bytes_(message.bytes),
        nonce_(whitened_nonce<K>(message, schedule)),
        sum_(key, blocks() + 1) {
    sum_.add_ends(key, reverse_bytes(extra_block(message)), blocks() + 2,
                  lengths_block(message.additional_data.size(), bytes_));
  }

  ALWAYS_INLINE void run(Untagged<K>& untagged) {
    const std::size_t tail_at = (bytes_ - 1) / stride_bytes * stride_bytes;
    if (!Decrypting && tail_at > 0) run_stride(Idle{});
    while (at_ < tail_at) run_stride([&](int step) ALWAYS_INLINE { hash_stride(step); });
    const Tail<K> tail(bytes_ - at_);
    tail.template unrolled<stride>([&]<int N>() ALWAYS_INLINE { run_tail<N>(tail.last_bytes); });
    untagged.sum = sum_.unreduced();

    // Last, so that its rounds fill the wait for the last products.
    OneBlock mask[] = {lane<0>(nonce_) ^ OneBlock{0, 1ULL << 56}};
    K::template rounds<false>(schedule_, mask, [](int) ALWAYS_INLINE { return OneBlock{}; });
    untagged.tag_mask = mask[0];
  }

 private:
  ALWAYS_INLINE std::size_t blocks() const { return (bytes_ + block_bytes - 1) / block_bytes; }

  template <int N>
  ALWAYS_INLINE void add_keystream(V (&x)[N], auto text, auto between) const {
    UNROLLED for (int i = 0; i < N; ++i) x[i] = nonce_ ^ vectors_at<V>(counts.bytes + at_)(i);
    K::template rounds<false>(schedule_, x, text, between);
  }

  // Steps 0 to 7.
  ALWAYS_INLINE void hash_stride(int step) {
    constexpr int spacing = 8 / stride;
    const auto reversed = [&](int i) ALWAYS_INLINE {
      return Decrypting ? reversed_at<V>(in_ + at_)(i) : behind_[i];
    };
    if (step % spacing == 0) sum_.template add_step<stride>(step / spacing, reversed);
    if (step == 7) sum_.advance(stride_bytes);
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
      sum_.template add_step<N + 1>(
          step, [&](int i) ALWAYS_INLINE { return reverse_bytes(Decrypting ? text(i) : x[i]); });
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
  HashSum<K, V, Folds> sum_;
  std::size_t at_ = 0;
  V behind_[stride] = {};  // the last stride's output, with its bytes reversed
};

template <typename K, bool Decrypting, typename Keys>
ALWAYS_INLINE inline bool lone_packet(const Key& key, const Message& message) {
  const Keys schedule(key.data);
  Untagged<K> packet;
  Packet<K, Decrypting, Folding::read, Keys>(schedule, key.hash, message).run(packet);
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
