#pragma once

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

  Backends backends = builtin_backends();
  Target device;
  Target cpu;
  std::uint64_t min_bytes = 0;
  bool runs_users_code = false;
};

}  // namespace aesbench::provider
