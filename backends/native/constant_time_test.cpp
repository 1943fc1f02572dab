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

// In setting the key up, and in messages of those lengths, alone and as a burst.
unsigned leaks_of(const Target& target, Cipher cipher, Direction direction, std::size_t iv_bytes,
                  const std::vector<std::size_t>& lengths = {16, 44, 44, 44, 80, 1501, 5000}) {
  const unsigned before = VALGRIND_COUNT_ERRORS;
  const std::vector<std::uint8_t> key = secret(cipher.key_bytes());
  const Bytes keys[] = {key};
  const std::vector<std::uint8_t> header = secret(13), iv(iv_bytes, 1);
  std::vector<std::vector<std::uint8_t>> texts(lengths.size());
  std::vector<Block> tags(lengths.size());
  std::vector<KeyedMessage> messages;
  const auto lone = target.open(cipher, direction, keys, lone_messages);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const std::size_t bytes = lengths[i] - (cipher.whole_blocks() ? lengths[i] % block_bytes : 0);
    texts[i] = secret(bytes);
    messages.push_back({{iv, header, texts[i].data(), texts[i].data(), bytes, tags[i]}});
    run_alone(*lone, messages[i].message);
    VALGRIND_MAKE_MEM_UNDEFINED(texts[i].data(), bytes);  // a wrong tag zeroes it
  }
  std::vector<std::uint8_t> authentic(messages.size());
  target.open(cipher, direction, keys)->run({messages, authentic});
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
        const auto decrypting = [&](const std::vector<std::size_t>& lengths) {
          return leaks_of(target, cipher, Direction::decrypt, cipher.iv_bytes(), lengths);
        };
        // Decryption rightly branches on whether a tag matches, but no more often for a long text.
        EXPECT_EQ(decrypting({16, 44, 1501, 5000}),
                  cipher.authenticates() ? decrypting({16, 16, 16, 2100}) : 0U);
      }
    }
  }
}

}  // namespace
}  // namespace aesbench::native
