// Joins every mode to one kernel.
#pragma once

#include "native/bursts.hpp"
#include "native/cbc_streams.hpp"
#include "native/ccm.hpp"
#include "native/gcm_siv.hpp"
#include "native/limit.hpp"

namespace aesbench::native {
namespace {

template <typename K, bool Inverse>
void set_key(const Key& key, const std::uint8_t* bytes) {
  K::template expand<Inverse>(key.data, bytes);
}

template <typename K, bool Inverse>
void set_xts_keys(const Key& key, const std::uint8_t* bytes) {
  K::template expand<Inverse>(key.data, bytes);
  K::template expand<false>(key.tweak, bytes + key_bytes(key.data));
}

template <typename K>
void set_ctr_key(const Key& key, const std::uint8_t* bytes) {
  K::template expand<false>(key.data, bytes);
  prepare_keystream<K>(key);
}

template <typename K>
void set_gcm_key(const Key& key, const std::uint8_t* bytes) {
  set_ctr_key<K>(key, bytes);
  prepare_ghash<K>(key);
}

template <Mode Chaining, Process Run>
Routines stream_routines(decltype(Routines::set_key) set_key) {
  return {.set_key = set_key, .process = Run, .process_burst = one_by_one<Chaining, Run>};
}

template <typename K>
Routines cbc_encrypt_routines() {
  Routines routines = stream_routines<Mode::cbc, cbc_encrypt<K>>(set_key<K, false>);
  if constexpr (K::in_hardware) routines.process_burst = cbc_encrypt_burst<K>;
  return routines;
}

template <typename K, bool Decrypting>
Routines routines_for(Mode mode) {
  switch (mode) {
    case Mode::ecb:
      return stream_routines<Mode::ecb, ecb<K, Decrypting>>(set_key<K, Decrypting>);
    case Mode::cbc:
      return Decrypting
                 ? stream_routines<Mode::cbc, chained_decrypt<K, Mode::cbc>>(set_key<K, true>)
                 : cbc_encrypt_routines<K>();
    case Mode::cfb:
      return Decrypting
                 ? stream_routines<Mode::cfb, chained_decrypt<K, Mode::cfb>>(set_key<K, false>)
                 : stream_routines<Mode::cfb, feedback<K, Mode::cfb>>(set_key<K, false>);
    case Mode::ofb:
      return stream_routines<Mode::ofb, feedback<K, Mode::ofb>>(set_key<K, false>);
    case Mode::ctr:
      return stream_routines<Mode::ctr, ctr<K>>(set_ctr_key<K>);
    case Mode::xts:
      return {.set_key = set_xts_keys<K, Decrypting>,
              .process_whole = xts<K, Decrypting>,
              .process_burst = xts_burst<K, Decrypting>};
    case Mode::gcm:
      return {.set_key = set_gcm_key<K>,
              .process_whole = gcm<K, Decrypting>,
              .process_burst = gcm_burst<K, Decrypting>};
    case Mode::ccm:
      return {.set_key = set_key<K, false>,
              .process_whole = ccm<K, Decrypting>,
              .process_burst = ccm_burst<K, Decrypting>};
    case Mode::gcm_siv:
      return {.set_key = set_key<K, false>,
              .process_whole = gcm_siv<K, Decrypting>,
              .process_burst = gcm_siv_burst<K, Decrypting>};
    default:
      refuse_mode(mode);
  }
}

template <typename K>
Routines routines_for(Mode mode, Direction direction) {
  Routines routines =
      direction == Direction::decrypt ? routines_for<K, true>(mode) : routines_for<K, false>(mode);
  routines.round_key_bytes = K::round_key_bytes;
  routines.hashes_in_software = !K::in_hardware && (mode == Mode::gcm || mode == Mode::gcm_siv);
  if constexpr (K::in_hardware) routines.run_limit = limit_loop<K>(mode);
  return routines;
}

}  // namespace
}  // namespace aesbench::native
