#include "vortex/paper/experiments.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <memory>
#include <random>

#include "aesbench/error.hpp"
#include "common/key_schedule.hpp"
#include "vortex/driver.hpp"
#include "vortex/timing/machine.hpp"

namespace aesbench::vortex {
namespace {

std::vector<std::uint8_t> seeded_bytes(std::size_t count) {
  std::mt19937 random(2021);
  std::vector<std::uint8_t> bytes(count);
  for (auto& byte : bytes) byte = static_cast<std::uint8_t>(random());
  return bytes;
}

Block openssl_ecb(Bytes key, Direction direction, const Block& in) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
      EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  Block out{};
  if (EVP_CipherInit(context.get(), EVP_aes_256_ecb(), key.data(), nullptr,
                     direction == Direction::encrypt) != 1 ||
      EVP_Cipher(context.get(), out.data(), in.data(), block_bytes) <= 0) {
    throw DeviceError("OpenSSL cannot run AES-256-ECB");
  }
  return out;
}

bool holds_schedule(Bytes memory, Bytes key, Direction direction) {
  auto words = common::expand_key(key).words;
  if (direction == Direction::decrypt) {
    std::transform(words.begin() + 4, words.end() - 4, words.begin() + 4,
                   common::inverse_mix_column);
  }
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words.data());
  return std::search(memory.begin(), memory.end(), bytes, bytes + sizeof words) != memory.end();
}

}  // namespace

Statistics hash_messages(std::string_view elf, const Config& config) {
  VortexHashArguments arguments{.messages_per_thread = 2,
                                .message_bytes = 2048,
                                .padded_bytes = 2048 + 64,
                                .in = VORTEX_TABLES,
                                .out = 0};
  const std::uint32_t messages =
      arguments.messages_per_thread * config.cores * config.warps * config.threads;
  const auto input = seeded_bytes(messages * arguments.padded_bytes);
  arguments.out = arguments.in + messages * arguments.padded_bytes;

  const Program program = parse_program(elf);
  Memory memory(config, program,
                {arguments.in, arguments.out, arguments.out + messages * SHA256_DIGEST_LENGTH});
  std::memcpy(memory.arguments(), &arguments, sizeof arguments);
  std::copy(input.begin(), input.end(), memory.buffer(arguments.in));
  Statistics statistics;
  run_machine(config, memory, statistics);

  for (std::uint32_t i = 0; i < messages; ++i) {
    std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
    SHA256(&input[i * arguments.padded_bytes], arguments.message_bytes, digest.data());
    if (!std::equal(digest.begin(), digest.end(),
                    memory.buffer(arguments.out + i * SHA256_DIGEST_LENGTH))) {
      throw DeviceError("a SHA-256 digest differs from OpenSSL's");
    }
  }
  return statistics;
}

Statistics expand_one_key(std::string_view elf, Direction direction, bool hybrid) {
  const Config config{.isa = Isa::paper};
  const Program program = parse_program(elf);
  const auto key = seeded_bytes(32);
  const Driver driver(config, program, Mode::ecb, direction, key, hybrid);

  const Chunk nothing{};
  Memory memory(config, program, Driver::layout(nothing));
  Statistics statistics;
  driver.launch(nothing, statistics, memory);
  if (!holds_schedule(memory.shared(0), key, direction))
    throw DeviceError("the key schedule is wrong");

  // OpenSSL does not show its schedule, so a second launch puts this one to use.
  const Block in = {1, 2, 3};
  Block out{};
  Statistics untimed;
  driver.launch({{}, in.data(), out.data(), block_bytes}, untimed);
  if (out != openssl_ecb(key, direction, in)) throw DeviceError("a block differs from OpenSSL's");
  return statistics;
}

}  // namespace aesbench::vortex
