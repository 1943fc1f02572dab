// CCM. Its MAC is serial, so each step also makes the next block of keystream, and a burst runs a
// message in each lane.
#pragma once

#include "native/ctr.hpp"
#include "native/message.hpp"
#include "native/streams.hpp"

namespace aesbench::native {
namespace {

// A message between two blocks of its text.
struct CcmState {
  OneBlock mac;        // it has yet to go through the cipher
  OneBlock keystream;  // for the next block
  OneBlock counter;    // that gave it, with its bytes reversed
  OneBlock tag_mask;
};

// The last block may be a part of one, so the steps stop short of it.
ALWAYS_INLINE inline std::size_t bytes_before_last_block(const Message& message) {
  return (message.bytes - (message.bytes > 0)) / block_bytes * block_bytes;
}

// Adds additional data that does not fit one block beside its length.
template <typename K>
[[gnu::noinline]] OneBlock add_long_header(Schedule schedule, OneBlock mac,
                                           const std::uint8_t* data, std::uint64_t bytes) {
  // The length has one of three forms. The longer two begin with a mark.
  std::uint8_t first[block_bytes] = {0xff,
                                     bytes >> 32 == 0 ? std::uint8_t{0xfe} : std::uint8_t{0xff}};
  const std::size_t digits = bytes < 0xff00 ? 2 : bytes >> 32 == 0 ? 4 : 8;
  const std::size_t length_end = digits == 2 ? 2 : 2 + digits;
  for (std::size_t i = 0; i < digits; ++i) first[length_end - 1 - i] = bytes >> 8 * i;
  std::memcpy(first + length_end, data, block_bytes - length_end);
  mac ^= load<OneBlock>(first);
  for (std::size_t at = block_bytes - length_end; at < bytes; at += block_bytes) {
    const std::size_t part = bytes - at < block_bytes ? bytes - at : block_bytes;
    mac = encrypt_block<K>(schedule, mac) ^ load_part<OneBlock>(data + at, part);
  }
  return mac;
}

template <typename K>
ALWAYS_INLINE inline CcmState begin_ccm(Schedule schedule, const Message& message) {
  const std::size_t extra_bytes = message.additional_data.size();
  const std::size_t length_bytes = block_bytes - 1 - message.iv.size();
  const OneBlock nonce = shift_bytes<1>(load_part<OneBlock>(message.iv.data(), message.iv.size()));
  const OneBlock counter_zero = nonce ^ OneBlock { length_bytes - 1, 0 };
  const OneBlock counter_one = counter_zero ^ OneBlock { 0, 1ULL << 56 };
  const std::uint64_t flags = (extra_bytes > 0 ? 0x40 : 0) | (message.tag.size() - 2) / 2 << 3;
  const OneBlock first = counter_zero ^ OneBlock { flags, __builtin_bswap64(message.bytes) };

  OneBlock x[] = {first, counter_one, counter_zero};
  crypt<K, false>(schedule, x, [](int) ALWAYS_INLINE { return OneBlock{}; });
  CcmState state{first, x[1], reverse_bytes(counter_one), x[2]};
  if (__builtin_expect(extra_bytes > block_bytes - 2, false)) {
    state.mac = add_long_header<K>(schedule, x[0], message.additional_data.data(), extra_bytes);
  } else if (extra_bytes > 0) {
    state.mac = x[0] ^ shift_bytes<2>(extra_block(message)) ^ OneBlock { extra_bytes << 8, 0 };
  }
  return state;
}

// Whole blocks of the messages in N vectors of lanes. The next plaintext joins the MAC with the
// last round's key, so that nothing but the rounds lies on its chain.
template <typename K, bool Decrypting, typename V, int N>
ALWAYS_INLINE inline void ccm_steps(const auto& schedules, const std::uint8_t* const* in,
                                    std::uint8_t* const* out, V (&macs)[N], V (&keystreams)[N],
                                    V (&counters)[N], std::size_t bytes, auto beside_step) {
  constexpr int lanes = lanes_of<V>;
  const auto whitening = [&](int i)
                             ALWAYS_INLINE { return K::template whitening<V>(schedules, 2 * i); };
  V x[2 * N];  // a MAC, then its keystream
  UNROLLED for (int i = 0; i < N; ++i) x[2 * i] = macs[i] ^ whitening(i);
  for (std::size_t at = 0; at < bytes; at += block_bytes) {
    // This lies between the rounds. All are read before any is written, since an idle lane repeats
    // a message.
    V texts[N];
    const auto move_texts = [&](int step) ALWAYS_INLINE {
      const int i = step % 4;
      if (step == 0) beside_step(at);
      if (i >= N) return;
      if (step < 4) {
        texts[i] = gather<V>([&](int lane) ALWAYS_INLINE { return in[i * lanes + lane] + at; });
      } else {
        const V output = texts[i] ^ keystreams[i];
        scatter(output, [&](int lane) ALWAYS_INLINE { return out[i * lanes + lane] + at; });
        texts[i] = (Decrypting ? output : texts[i]) ^ whitening(i);
      }
    };
    UNROLLED for (int i = 0; i < N; ++i) {
      counters[i] += broadcast<V>(OneBlock{1, 0});
      x[2 * i + 1] = reverse_bytes(counters[i]) ^ whitening(i);
    }
    const auto mask = [&](int i) ALWAYS_INLINE { return i % 2 == 0 ? texts[i / 2] : V{}; };
    if constexpr (K::in_hardware) {
      K::template rounds<false>(schedules, x, mask, move_texts);
    } else {
      UNROLLED for (int step = 0; step < 8; ++step) move_texts(step);
      K::template rounds<false>(schedules, x, mask);
    }
    UNROLLED for (int i = 0; i < N; ++i) keystreams[i] = x[2 * i + 1];
  }
  UNROLLED for (int i = 0; i < N; ++i) macs[i] = x[2 * i] ^ whitening(i);
}

template <typename K, bool Decrypting>
ALWAYS_INLINE inline void run_last_block(Schedule schedule, const Message& message,
                                         CcmState& state) {
  if (message.bytes == 0) return;
  const std::size_t at = bytes_before_last_block(message);
  const std::size_t bytes = message.bytes - at;
  const auto text = load_part<OneBlock>(message.in + at, bytes);
  const OneBlock output = text ^ state.keystream;
  store_part(message.out + at, output, bytes);
  state.mac =
      encrypt_block<K>(schedule, state.mac) ^ (Decrypting ? keep_first(output, bytes) : text);
}

template <typename K, bool Decrypting>
ALWAYS_INLINE inline bool settle_ccm(Schedule schedule, const Message& message,
                                     const CcmState& state) {
  return settle_tag<Decrypting>(encrypt_block<K>(schedule, state.mac) ^ state.tag_mask, message);
}

template <typename K, bool Decrypting>
bool ccm(const Key& key, const Message& message) {
  const Schedule schedule = key.data;
  CcmState state = begin_ccm<K>(schedule, message);
  const std::uint8_t* const in = message.in;
  std::uint8_t* const out = message.out;
  OneBlock mac[] = {state.mac}, keystream[] = {state.keystream}, counter[] = {state.counter};
  ccm_steps<K, Decrypting>(schedule, &in, &out, mac, keystream, counter,
                           bytes_before_last_block(message), [](std::size_t) ALWAYS_INLINE {});
  state.mac = mac[0];
  state.keystream = keystream[0];
  run_last_block<K, Decrypting>(schedule, message, state);
  return settle_ccm<K, Decrypting>(schedule, message, state);
}

// The ends of the messages are each a loop of their own, whose turns a CPU can overlap.
template <typename K, bool Decrypting>
class CcmBurst {
  using V = Blocks<K::lanes>;
  // A stream has two blocks in flight.
  static constexpr int most_streams = K::batch * K::lanes / 2;
  enum Part { mac, keystream, counter, parts };

 public:
  CcmBurst(const KeyRow& keys, const Burst& burst) : keys_(keys), burst_(burst), streams_(keys) {}

  void run_group(const KeyedMessage* messages, std::size_t count) {
    CcmState states[most_in_a_group];
    const auto schedule = [&](std::size_t i)
                              ALWAYS_INLINE { return key_at(keys_, messages[i].key).data; };
    for (std::size_t i = 0; i < count; ++i)
      states[i] = begin_ccm<K>(schedule(i), messages[i].message);
    run_streams(messages, count, states);
    for (std::size_t i = 0; i < count; ++i) {
      run_last_block<K, Decrypting>(schedule(i), messages[i].message, states[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (!settle_ccm<K, Decrypting>(schedule(i), messages[i].message, states[i])) {
        refuse(burst_, messages[i]);
      }
    }
  }

 private:
  // The longest start first, so that the short ones can take turns beside them.
  void run_streams(const KeyedMessage* messages, std::size_t count, CcmState* states) {
    const KeyedMessage* sorted[most_in_a_group];
    sort_longest_first(messages, count, sorted);
    for (std::size_t next = 0;;) {
      for (; streams_.count < most_streams && next < count; ++next) {
        const CcmState& state = states[sorted[next] - messages];
        const std::size_t bytes = bytes_before_last_block(sorted[next]->message);
        if (bytes > 0)
          streams_.add(*sorted[next], bytes, {state.mac, state.keystream, state.counter});
      }
      if (streams_.count == 0) return;
      streams_.run_until_one_ends([this]<int N>(const auto& schedules, std::size_t bytes)
                                      ALWAYS_INLINE { this->template run<N>(schedules, bytes); },
                                  [&](int lane) ALWAYS_INLINE {
                                    CcmState& state = states[streams_.message[lane] - messages];
                                    state.mac = streams_.state[mac][lane];
                                    state.keystream = streams_.state[keystream][lane];
                                  });
    }
  }

  template <int N, typename Schedules>
  [[gnu::noinline]] void run(Schedules schedules, std::size_t bytes) {
    V state[parts][N];
    UNROLLED for (int part = 0; part < parts; ++part) {
      UNROLLED for (int i = 0; i < N; ++i) {
        state[part][i] = gather<V>([&](int lane) ALWAYS_INLINE {
          return bytes_of(streams_.state[part][i * K::lanes + lane]);
        });
      }
    }
    ccm_steps<K, Decrypting>(
        schedules, streams_.in, streams_.out, state[mac], state[keystream], state[counter], bytes,
        [this](std::size_t at) ALWAYS_INLINE { streams_.template prefetch_some<N>(at); });
    UNROLLED for (int part = 0; part < parts; ++part) {
      auto* const blocks = reinterpret_cast<std::uint8_t*>(streams_.state[part]);
      UNROLLED for (int i = 0; i < N; ++i) store(blocks + i * sizeof(V), state[part][i]);
    }
  }

  const KeyRow& keys_;
  const Burst& burst_;
  Streams<K, most_streams, 2, parts> streams_;
};

template <typename K, bool Decrypting>
void ccm_burst(const KeyRow& keys, const Burst& burst) {
  // A kernel without AES instructions takes one key for all its lanes.
  if constexpr (K::batch > 1) {
    if (K::in_hardware || keys.count == 1) {
      CcmBurst<K, Decrypting> lanes(keys, burst);
      return for_each_group<Decrypting>(burst,
                                        [&](const KeyedMessage* messages, std::size_t count) {
                                          lanes.run_group(messages, count);
                                        });
    }
  }
  whole_one_by_one<Decrypting, ccm<K, Decrypting>>(keys, burst);
}

}  // namespace
}  // namespace aesbench::native
