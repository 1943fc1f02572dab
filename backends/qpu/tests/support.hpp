#pragma once

#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <random>

#include "common/lone_context_test.hpp"
#include "qpu/backend.hpp"

namespace aesbench::qpu::test {

using Data = std::vector<std::uint8_t>;
using Options = std::map<std::string, std::string>;

inline Data random_data(std::size_t bytes, unsigned seed) {
  std::minstd_rand random(seed);
  Data data(bytes);
  for (std::uint8_t& byte : data) byte = random() >> 8;
  return data;
}

inline Request request_for(const Backend& backend, const std::string& kernel,
                           const Options& options = {}, Cipher cipher = {},
                           Direction direction = Direction::encrypt) {
  Request request{kernel, cipher, direction, Settings(backend.info().settings)};
  for (const auto& [name, value] : options) request.settings.set(name, value);
  return request;
}

inline const Backend& backend() {
  static const auto instance = make_backend();
  return *instance;
}

inline Request emulated(const std::string& kernel, Options options = {}, Cipher cipher = {},
                        Direction direction = Direction::encrypt) {
  options["device"] = "emulator";
  return request_for(backend(), kernel, options, cipher, direction);
}

inline Device probe(const Request& request) {
  return common::with_users_code(backend(), request.settings)
      ->probe(request.kernel, request.settings);
}

// Runs a random message in place, and compares it with OpenSSL's result.
inline Cost checked_run(const Backend& backend, const Request& request, std::size_t bytes,
                        const Block& iv = {1, 2, 3}, bool loads = true) {
  const Data key = random_data(request.cipher.key_bytes(), 1);
  Data data = random_data(bytes, 2), expected(bytes);
  EVP_CIPHER_CTX* reference = EVP_CIPHER_CTX_new();
  EVP_CipherInit(reference, EVP_get_cipherbyname(to_string(request.cipher).c_str()), key.data(),
                 iv.data(), request.direction == Direction::encrypt ? 1 : 0);
  EVP_CIPHER_CTX_set_padding(reference, 0);
  int written = 0;
  EVP_CipherUpdate(reference, expected.data(), &written, data.data(), static_cast<int>(bytes));
  EVP_CIPHER_CTX_free(reference);
  const auto context = common::open_lone(backend, request, key, loads);
  context->start(iv);
  Cost cost = context->profile(data.data(), data.data(), bytes);
  EXPECT_TRUE(data == expected) << request.kernel << ' ' << to_string(request.cipher) << ' '
                                << to_string(request.direction) << ' ' << bytes;
  return cost;
}

inline double counter(const Cost& cost, const std::string& name) {
  for (const Counter& candidate : cost.counters) {
    if (candidate.name == name) return candidate.value;
  }
  return -1;
}

struct ProgramFile {
  std::string path = testing::TempDir() + "qpu-program-" + std::to_string(getpid());

  explicit ProgramFile(const std::string& contents) {
    std::ofstream(path, std::ios::binary) << contents;
  }
  ~ProgramFile() { unlink(path.c_str()); }
};

template <typename Thrown, typename Action>
void expect_error(Action action, const std::string& words) {
  try {
    action();
    ADD_FAILURE() << "no error about " << words;
  } catch (const Thrown& error) {
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

}  // namespace aesbench::qpu::test
