// Runs messages through the backend, and checks each against OpenSSL.
#pragma once

#include <gtest/gtest.h>
#include <openssl/evp.h>

#include <random>

#include "common/lone_context_test.hpp"
#include "vortex/backend.hpp"

namespace aesbench::vortex {

using Values = std::vector<std::pair<std::string, std::string>>;

inline const Backend& backend() {
  static const auto instance = make_backend();
  return *instance;
}

inline Request request_for(const std::string& kernel, const std::string& cipher,
                           Direction direction = Direction::encrypt, const Values& values = {}) {
  Request request{kernel, parse_cipher(cipher), direction, Settings(backend().info().settings)};
  for (const auto& [name, value] : values) request.settings.set(name, value);
  return request;
}

inline std::vector<uint8_t> random_bytes(size_t count) {
  std::mt19937 random(count);
  std::vector<uint8_t> bytes(count);
  for (auto& byte : bytes) byte = static_cast<uint8_t>(random());
  return bytes;
}

// The counter carries through all 128 bits after 71 blocks, in the middle of a thread's pair.
inline constexpr Block wrapping_iv = {255, 255, 255, 255, 255, 255, 255, 255,
                                      255, 255, 255, 255, 255, 255, 255, 185};

inline Cost checked_cost(const Request& request, size_t bytes, const Backend& on = backend()) {
  const auto key = random_bytes(request.cipher.key_bytes());
  const auto in = random_bytes(bytes);
  std::vector<uint8_t> out(bytes);
  const auto context = common::open_lone(on, request, key, &on == &backend());
  context->start(wrapping_iv);
  Cost cost = context->profile(in.data(), out.data(), bytes);

  std::vector<uint8_t> expected(bytes);
  const std::string cipher = to_string(request.cipher);
  EVP_CIPHER_CTX* reference = EVP_CIPHER_CTX_new();
  EVP_CipherInit(reference, EVP_get_cipherbyname(cipher.c_str()), key.data(), wrapping_iv.data(),
                 request.direction == Direction::encrypt);
  EVP_Cipher(reference, expected.data(), in.data(), bytes);
  EVP_CIPHER_CTX_free(reference);
  EXPECT_TRUE(out == expected) << request.kernel << ' ' << cipher << ' '
                               << to_string(request.direction) << ' ' << bytes;
  return cost;
}

inline double cycles_of(const Cost& cost) { return static_cast<double>(cost.cycles.value_or(0)); }

inline double counter_of(const Cost& cost, const std::string& name) {
  for (const Counter& counter : cost.counters) {
    if (counter.name == name) return counter.value;
  }
  ADD_FAILURE() << "no counter " << name;
  return 0;
}

}  // namespace aesbench::vortex
