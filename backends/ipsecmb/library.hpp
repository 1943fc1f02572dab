#pragma once

#include <intel-ipsec-mb.h>

#include <string>

#include "common/loaded_library.hpp"

namespace aesbench::ipsecmb {

// The lanes of a multi-buffer job hold its length in 16 bits.
inline constexpr std::size_t max_lane_bytes = 65'534;

// One build of ipsec-mb. Nearly every call goes through a manager's table of functions.
class Library {
 public:
  // An empty path is the build that the program was linked with. `isa` is as the setting.
  Library(const std::string& path, const std::string& isa);

  // A manager takes long to make, and holds no job between our calls, so each thread keeps one.
  IMB_MGR& manager() const;

  // From version 1.4, a job in a burst of any ciphers carries a number for its own.
  void set_session(IMB_JOB& job) const;

  std::string version() const { return version_(); }
  const std::string& digest_pair() const { return digest_pair_; }
  [[noreturn]] void fail() const;

 private:
  using Manager = std::unique_ptr<IMB_MGR, decltype(&free_mb_mgr)>;

  Manager allocate(std::uint64_t flags) const;

  std::string digest_pair_;
  std::uint64_t flags_ = 0;
  decltype(&alloc_mb_mgr) allocate_ = nullptr;
  decltype(&free_mb_mgr) free_ = nullptr;
  decltype(&init_mb_mgr_auto) begin_with_best_ = nullptr;
  decltype(&init_mb_mgr_sse) begin_as_asked_ = nullptr;
  std::uint32_t (*set_session_)(IMB_MGR*, IMB_JOB*) = nullptr;
  decltype(&imb_get_errno) error_ = nullptr;
  decltype(&imb_get_strerror) error_text_ = nullptr;
  decltype(&imb_get_version_str) version_ = nullptr;
};

inline const Library& library_for(const Settings& settings) {
  return common::load_once<Library>(settings.text("library"), settings.text("isa"));
}

template <typename Value>
Value for_key(Cipher cipher, Value aes128, Value aes192, Value aes256) {
  return cipher.key_bits == 128 ? aes128 : cipher.key_bits == 192 ? aes192 : aes256;
}

}  // namespace aesbench::ipsecmb
