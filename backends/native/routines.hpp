// Joins every mode to one kernel.
#pragma once

#include "native/gcm.hpp"
#include "native/stream_modes.hpp"
#include "native/xts.hpp"

namespace aesbench::native {
namespace {

template <typename K, bool Inverse>
void set_key(State& state, const std::uint8_t* key, int key_bytes) {
  K::template expand<Inverse>(state.data, key, key_bytes);
}

template <typename K, bool Inverse>
void set_xts_keys(State& state, const std::uint8_t* key, int key_bytes) {
  K::template expand<Inverse>(state.data, key, key_bytes / 2);
  K::template expand<false>(state.tweak, key + key_bytes / 2, key_bytes / 2);
}

template <typename K>
void set_ctr_key(State& state, const std::uint8_t* key, int key_bytes) {
  K::template expand<false>(state.data, key, key_bytes);
  prepare_keystream<K>(state);
}

template <typename K>
void set_gcm_key(State& state, const std::uint8_t* key, int key_bytes) {
  set_ctr_key<K>(state, key, key_bytes);
  prepare_ghash<K>(state);
}

template <typename K, bool Decrypting>
Routines routines_for(Mode mode) {
  switch (mode) {
    case Mode::ecb:
      return {set_key<K, Decrypting>, ecb<K, Decrypting>};
    case Mode::cbc:
      return {set_key<K, Decrypting>, Decrypting ? chained_decrypt<K, Mode::cbc> : cbc_encrypt<K>};
    case Mode::cfb:
      return {set_key<K, false>,
              Decrypting ? chained_decrypt<K, Mode::cfb> : feedback<K, Mode::cfb>};
    case Mode::ofb:
      return {set_key<K, false>, feedback<K, Mode::ofb>};
    case Mode::ctr:
      return {set_ctr_key<K>, ctr<K>};
    case Mode::xts:
      return {set_xts_keys<K, Decrypting>, nullptr, xts<K, Decrypting>};
    case Mode::gcm:
      return {set_gcm_key<K>, nullptr, gcm<K, Decrypting>};
  }
  return {};
}

// Twelve independent chains cover the instruction's latency on every core known.
template <typename K>
void issue_rounds(std::size_t blocks) {
  using V = Blocks<K::lanes>;
  constexpr int chains = 12;
  V x[chains];
  UNROLLED for (int i = 0; i < chains; ++i) x[i] = V{} + (blocks + i);
  const V key = V{} + blocks;
  for (std::size_t left = blocks / (chains * K::lanes); left > 0; --left) {
    UNROLLED for (int i = 0; i < chains; ++i) x[i] = K::template round<false>(x[i], key);
  }
  UNROLLED for (int i = 1; i < chains; ++i) x[0] ^= x[i];
  [[maybe_unused]] volatile std::uint64_t kept = xor_of_lanes(x[0])[0];
}

template <typename K>
Routines routines_for(Mode mode, Direction direction) {
  Routines routines =
      direction == Direction::decrypt ? routines_for<K, true>(mode) : routines_for<K, false>(mode);
  if constexpr (K::in_hardware) routines.issue_rounds = issue_rounds<K>;
  return routines;
}

}  // namespace
}  // namespace aesbench::native
