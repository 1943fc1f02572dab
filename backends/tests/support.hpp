// For tests of every backend in the build, through the public Cryptor and against OpenSSL.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "aesbench/cryptor.hpp"
#include "reference/reference.hpp"

namespace aesbench::test {

using Data = std::vector<std::uint8_t>;

inline const Backends& backends() {
  static const Backends all = builtin_backends();
  return all;
}

inline Data random_data(std::size_t bytes, std::mt19937& random) {
  Data data(bytes);
  for (std::uint8_t& byte : data) byte = static_cast<std::uint8_t>(random());
  return data;
}

struct Sealed {
  Data ciphertext;
  Data tag;  // whole, if the cipher has one
};

inline Sealed openssl_encrypt(Cipher cipher, Bytes key, Bytes iv, Bytes plaintext) {
  Sealed sealed{Data(plaintext.size()), Data(cipher.info().tag.most)};
  openssl_reference(
      cipher, key,
      {iv, {}, plaintext.data(), sealed.ciphertext.data(), plaintext.size(), sealed.tag});
  return sealed;
}

// The kernels that can run here with their default settings, and that do this cipher.
inline std::vector<Target> targets_for(Cipher cipher) {
  std::vector<Target> targets;
  for (const auto& backend : backends()) {
    for (const Kernel& kernel : backend->info().kernels) {
      if (!kernel.supports(cipher, Direction::encrypt)) continue;
      const Target target{backend.get(), kernel.name, Settings(backend->info().settings)};
      try {
        target.probe();
      } catch (const Unavailable&) {
        continue;
      }
      if (backend->why_lacking(cipher, target.settings).empty()) targets.push_back(target);
    }
  }
  return targets;
}

}  // namespace aesbench::test
