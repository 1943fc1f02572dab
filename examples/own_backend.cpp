// A backend from outside the tree: AES-128-ECB encryption, a byte at a time. The program is a whole
// aesbench with one more backend: try `own_backend verify --backend simple`.
#include <aesbench/command_line.hpp>
#include <aesbench/cpu.hpp>
#include <aesbench/target.hpp>
#include <algorithm>
#include <bit>
#include <cstring>

using namespace aesbench;
using Byte = std::uint8_t;

constexpr Byte twice(Byte x) { return x << 1 ^ (x >> 7) * 0x1b; }

constexpr auto sbox = [] {
  std::array<Byte, 256> powers{1}, box{0x63};
  for (int i = 1; i < 256; ++i) powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
  for (int i = 0; i < 255; ++i) {
    box[powers[i]] = 0x63;
    for (int turn = 0; turn < 5; ++turn) box[powers[i]] ^= std::rotl(powers[255 - i], turn);
  }
  return box;
}();

class SimpleContext : public Context {
 public:
  explicit SimpleContext(Bytes key) { SimpleContext::rekey(key); }
  ~SimpleContext() override { explicit_bzero(keys_, sizeof keys_); }

  void rekey(Bytes key) override {
    std::copy(key.begin(), key.end(), keys_);
    for (Byte i = 16, constant = 1; i < 176; ++i) {
      const int column = i % 16;
      keys_[i] =
          keys_[i - 16] ^ (column < 4 ? sbox[keys_[i - column - 4 + (i + 1) % 4]] : keys_[i - 4]);
      if (column == 0) keys_[i] ^= constant, constant = twice(constant);
    }
  }

  void start(const Block&) override {}

  void process(const Byte* in, Byte* out, std::size_t bytes) override {
    for (const Byte* end = in + bytes; in != end; in += 16, out += 16) {
      for (int i = 0; i < 16; ++i) out[i] = in[i] ^ keys_[i];
      for (int round = 1; round <= 10; ++round) {
        Block s;
        for (int i = 0; i < 16; ++i) s[i] = sbox[out[5 * i % 16]];
        for (int i = 0; i < 16; ++i) {
          const auto row = [&](int down) { return s[i / 4 * 4 + (i + down) % 4]; };
          const Byte mixed = twice(row(0) ^ row(1)) ^ row(1) ^ row(2) ^ row(3);
          out[i] = (round < 10 ? mixed : s[i]) ^ keys_[16 * round + i];
        }
      }
    }
  }

 private:
  Byte keys_[176];
};

struct SimpleBackend : Backend {
  SimpleBackend()
      : Backend({.name = "simple",
                 .summary = "an example",
                 .kernels = {{"bytes", "plain loops", {Mode::ecb}, {128}, {Direction::encrypt}}},
                 .on_cpu = true}) {}

  Device probe(const std::string&, const Settings&) const override { return {cpu_name()}; }
  std::unique_ptr<Context> open(const Request&, Bytes key) const override {
    return std::make_unique<SimpleContext>(key);
  }
};

int main(int argc, char** argv) {
  Backends backends = builtin_backends();
  backends.push_back(std::make_unique<SimpleBackend>());
  return run_command_line(argc, argv, backends);
}
