// A backend from outside the tree. The program is a whole aesbench with one more backend:
//
//     own_backend verify --backend simple
//     own_backend --backend simple,openssl --sizes 16..4K
//
// A backend is two classes. The Backend says what it can do, and opens a Context for each key. The
// cipher itself is in simple_aes.hpp; yours goes in its place.
#include <aesbench/command_line.hpp>
#include <aesbench/cpu.hpp>
#include <aesbench/target.hpp>
#include <cstring>
#include <memory>

#include "simple_aes.hpp"

// One key, for one cipher and direction. aesbench has checked the key's length, and checks each
// message's, so a context need not.
class SimpleContext : public aesbench::Context {
 public:
  explicit SimpleContext(aesbench::Bytes key) { simple_aes::expand_key(key.data(), keys_); }
  ~SimpleContext() override { explicit_bzero(&keys_, sizeof keys_); }

  // Lets a sweep time the key schedule too, under --set message.key_setup=inside.
  void rekey(aesbench::Bytes key) override { simple_aes::expand_key(key.data(), keys_); }

  // Begins a message. Any mode but ECB would keep the IV.
  void start(const aesbench::Block& /*iv*/) override {}

  // This is what is timed. `in` and `out` may be the same.
  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    for (std::size_t done = 0; done < bytes; done += aesbench::block_bytes) {
      simple_aes::encrypt_block(keys_, in + done, out + done);
    }
  }

 private:
  simple_aes::RoundKeys keys_;
};

// What `list` shows. A case that no kernel declares becomes an `unsupported` row.
aesbench::BackendInfo simple_info() {
  const aesbench::Kernel kernel{.name = "bytes",
                                .summary = "FIPS 197, a byte at a time",
                                .modes = {aesbench::Mode::ecb},
                                .key_bits = {128},
                                .directions = {aesbench::Direction::encrypt}};
  return {.name = "simple", .summary = "an example", .kernels = {kernel}, .on_cpu = true};
}

class SimpleBackend : public aesbench::Backend {
 public:
  SimpleBackend() : Backend(simple_info()) {}

  // Names the device for each row. One that is missing would throw aesbench::Unavailable.
  aesbench::Device probe(const std::string& /*kernel*/,
                         const aesbench::Settings& /*settings*/) const override {
    return {.name = aesbench::cpu_name()};
  }

  // With more than one kernel or cipher, the request says which to open.
  std::unique_ptr<aesbench::Context> open(const aesbench::Request& /*request*/,
                                          aesbench::Bytes key) const override {
    return std::make_unique<SimpleContext>(key);
  }
};

int main(int argc, char** argv) {
  aesbench::Backends backends = aesbench::builtin_backends();
  backends.push_back(std::make_unique<SimpleBackend>());
  return aesbench::run_command_line(argc, argv, backends);
}
