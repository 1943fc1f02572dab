// It needs AF_ALG, so the test machine runs it too.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "aesbench/cryptor.hpp"

namespace aesbench::linux {

std::unique_ptr<Backend> make_backend();

namespace {

using Data = std::vector<std::uint8_t>;

Data encrypted(Cryptor& cryptor, std::uint8_t filling) {
  Data text(16 << 10, filling);
  cryptor.start(Block{});
  cryptor.update(text, text);
  return text;
}

bool always_gives(Cryptor& cryptor, std::uint8_t filling, const Data& expected) try {
  for (int i = 0; i < 300; ++i) {
    if (encrypted(cryptor, filling) != expected) return false;
  }
  return true;
} catch (const Error&) {
  return false;
}

TEST(Fork, LeavesParentAndChildEachTheirOwnOutput) {
  const std::unique_ptr<Backend> backend = make_backend();
  const Target target{backend.get(), "af-alg", Settings(backend->info().settings)};
  std::optional<Cryptor> cryptor;
  try {
    cryptor.emplace(target, Cipher{Mode::cbc, 128}, Direction::encrypt, Block{});
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  const Data of_ones = encrypted(*cryptor, 1);
  const Data of_twos = encrypted(*cryptor, 2);
  const pid_t child = fork();
  if (child == 0) _exit(always_gives(*cryptor, 2, of_twos) ? 0 : 1);
  EXPECT_TRUE(always_gives(*cryptor, 1, of_ones));
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace aesbench::linux
