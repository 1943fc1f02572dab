// Encrypts FIPS 197's example block on the backend named on the command line.
#include <aesbench/cryptor.hpp>
#include <cstdio>

int main(int argc, char** argv) {
  using namespace aesbench;
  Block key, block;
  for (std::uint8_t i = 0; i < block_bytes; ++i) {
    key[i] = i;
    block[i] = 0x11 * i;
  }
  try {
    const Backends backends = builtin_backends();
    Cryptor cryptor(find_target(backends, argc > 1 ? argv[1] : "native"),
                    parse_cipher("aes-128-ecb"), Direction::encrypt, key);
    cryptor.start();
    cryptor.update(block, block);
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  for (const std::uint8_t byte : block) std::printf("%02x", byte);
  std::puts("");
}
