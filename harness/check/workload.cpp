#include "check/workload.hpp"

#include <cstring>
#include <random>

namespace aesbench {
namespace {

std::vector<std::uint8_t> random_bytes(std::size_t count, std::uint64_t seed) {
  std::vector<std::uint8_t> bytes(count);
  fill_random(bytes, seed);
  return bytes;
}

std::size_t digest(Bytes bytes) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

void fill_random(std::span<std::uint8_t> bytes, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::size_t at = 0;
  for (; at + 8 <= bytes.size(); at += 8) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[at], &word, 8);
  }
  for (std::uint64_t word = random(); at < bytes.size(); word >>= 8) {
    bytes[at++] = static_cast<std::uint8_t>(word);
  }
}

std::vector<std::uint8_t> Workload::key_for(Cipher cipher, std::uint64_t seed) {
  return random_bytes(cipher.key_bytes(), 4 * seed);
}

Workload::Workload(const WorkloadShape& shape, Reference reference, Context* context,
                   std::size_t misalignment)
    : shape(shape),
      key(key_for(shape.cipher, shape.seed)),
      input(shape.bytes, context, misalignment),
      expected(shape.bytes) {
  const Cipher cipher = shape.cipher;
  const bool gcm = cipher.mode == Mode::gcm;
  iv = random_bytes(gcm ? shape.gcm_iv_bytes : cipher.iv_bytes(), 4 * shape.seed + 1);
  if (shape.iv) iv.assign(shape.iv->begin(), shape.iv->end());
  std::copy_n(iv.begin(), std::min(iv.size(), block_bytes), iv_block.begin());
  additional_data = random_bytes(gcm ? shape.gcm_aad_bytes : 0, 4 * shape.seed + 2);

  const bool encrypting = shape.direction == Direction::encrypt;
  const GuardedBuffer& plaintext = encrypting ? input : expected;
  const GuardedBuffer& ciphertext = encrypting ? expected : input;
  fill_random(plaintext.view(), 4 * shape.seed + 3);
  const Message message{iv, additional_data, plaintext.data(), ciphertext.data(), shape.bytes, tag};
  const auto encrypt = [&](const Message& part) { reference(cipher, key, part); };
  if (cipher.mode == Mode::xts) {
    for_each_data_unit(message, shape.xts_unit, encrypt);
  } else {
    encrypt(message);
  }
  input_digest_ = digest(input.view());
}

void Workload::check_input() const {
  input.check_guards("input");
  if (digest(input.view()) != input_digest_) throw WrongOutput("wrote to the input");
}

}  // namespace aesbench
