#pragma once

#include <mutex>
#include <set>
#include <string>

#include "aesbench/target.hpp"

namespace aesbench::provider {

// What openssl.cnf gave; the environment overrides it.
struct Options {
  std::string backend = "native";
  std::string min_bytes = "0";
  std::string settings;
};

// Where calls go.
struct Configuration {
  // Throws InputError.
  explicit Configuration(Options options);

  // Whether the backend's kernel has that cipher.
  bool offers(Cipher cipher) const;

  // Says on standard error, once for each cipher and reason, that OpenSSL's own code does some of
  // its work.
  void announce_openssl(Cipher cipher, std::string_view reason) const;

  Backends backends = builtin_backends();
  Target device;
  Target cpu;
  std::uint64_t min_bytes = 0;

 private:
  mutable std::mutex mutex_;
  mutable std::set<std::string> announced_;
};

}  // namespace aesbench::provider
