// Runs under Valgrind, which is told that keys and text are undefined. It then counts each branch
// and each address that depends on them, as in Langley's ctgrind.
#include <gtest/gtest.h>
#include <valgrind/memcheck.h>

#include "aesbench/target.hpp"

namespace aesbench::native {

std::unique_ptr<Backend> make_backend();

namespace {

std::vector<std::uint8_t> secret(std::size_t bytes) {
  std::vector<std::uint8_t> data(bytes, 7);
  VALGRIND_MAKE_MEM_UNDEFINED(data.data(), bytes);
  return data;
}

// In setting the key up, and in messages of several lengths, alone and as a burst.
unsigned leaks_of(const Target& target, Cipher cipher, Direction direction, std::size_t iv_bytes) {
  const unsigned before = VALGRIND_COUNT_ERRORS;
  const std::vector<std::uint8_t> key = secret(cipher.key_bytes());
  const Bytes keys[] = {key};
  const auto context = target.open(cipher, direction, keys, lone_messages);
  const auto bursts = target.open(cipher, direction, keys);
  for (const std::size_t length : {16, 44, 1501, 5000}) {
    const std::size_t bytes = cipher.whole_blocks() ? length / block_bytes * block_bytes : length;
    std::vector<std::uint8_t> text = secret(bytes), header = secret(13), iv(iv_bytes, 1);
    Block tag{};
    const Message message{iv, header, text.data(), text.data(), bytes, tag};
    run_alone(*context, message);
    run_alone(*bursts, message);
  }
  return VALGRIND_COUNT_ERRORS - before;
}

TEST(ConstantTime, TheCheckFindsTableLookUps) {
  const auto backend = make_backend();
  const Target target{backend.get(), "ttable", Settings(backend->info().settings)};
  EXPECT_GT(leaks_of(target, {}, Direction::encrypt, 0), 0U);
}

// `bitsliced` is what `auto` comes to on a CPU without AES instructions.
TEST(ConstantTime, HoldsForTheDefaultInEveryMode) {
  const auto backend = make_backend();
  for (const char* kernel : {"auto", "bitsliced"}) {
    for (const char* avx : {"auto", "off"}) {
      const Target target{backend.get(), kernel,
                          Settings(backend->info().settings).set("avx", avx)};
      for (const Cipher cipher : all_ciphers()) {
        if (!target.kernel_info().supports(cipher, Direction::encrypt)) continue;
        SCOPED_TRACE(target.name() + ", avx=" + avx + ", " + to_string(cipher));
        EXPECT_EQ(leaks_of(target, cipher, Direction::encrypt, cipher.iv_bytes()), 0U);
        if (cipher.mode == Mode::gcm) {
          EXPECT_EQ(leaks_of(target, cipher, Direction::encrypt, 16), 0U) << "with a hashed IV";
        }
        // Decryption under a tag has the same parts, and rightly branches on whether it matches.
        if (!cipher.authenticates()) {
          EXPECT_EQ(leaks_of(target, cipher, Direction::decrypt, cipher.iv_bytes()), 0U);
        }
      }
    }
  }
}

}  // namespace
}  // namespace aesbench::native
