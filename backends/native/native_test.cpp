#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check/pass.hpp"
#include "common/cpu_backend.hpp"
#include "native/context.hpp"
#include "verify/conformance.hpp"

// Few machines have vaes512, so its shape of the modes (4 lanes, 8 vectors) runs on tables here.
#define ALWAYS_INLINE
#include "native/routines.hpp"
#include "native/ttable.hpp"

namespace aesbench::native {

std::unique_ptr<Backend> make_backend();

namespace {

Routines routines_of(const Request& request) {
  return routines_for<BlockwiseKernel<TableCipher, 4, 8>>(request.cipher.mode, request.direction);
}

struct FourLanes : Backend {
  FourLanes()
      : Backend(
            common::cpu_backend_info("four", "", {{"lanes", "", common::every_mode(), {128}}})) {}
  Device probe(const std::string&, const Settings&) const override { return {}; }
  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    return open_context(routines_of(request), request, key);
  }
  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return open_burst_context(routines_of(request), request, keys);
  }
};

TEST(Modes, AreRightOnFourLanes) {
  const FourLanes backend;
  Tally tally;
  check_random_cases({&backend, "lanes", Settings(context_settings())}, all_ciphers(),
                     {Direction::encrypt, Direction::decrypt}, 1, tally);
  EXPECT_EQ(tally.failures, std::vector<std::string>());
  EXPECT_GT(tally.passed, 1000U);
}

// Two pages: the first can be used, and a touch of the second ends the program.
class Cliff {
 public:
  Cliff()
      : start_(static_cast<std::uint8_t*>(
            mmap(nullptr, 2 * page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(start_ + page_, page_, PROT_NONE);
  }
  Cliff(const Cliff&) = delete;
  Cliff& operator=(const Cliff&) = delete;
  ~Cliff() { munmap(start_, 2 * page_); }

  std::span<std::uint8_t> at_edge(Bytes bytes) const {
    const std::span copy(start_ + page_ - bytes.size(), bytes.size());
    std::copy(bytes.begin(), bytes.end(), copy.begin());
    return copy;
  }

 private:
  std::size_t page_ = sysconf(_SC_PAGESIZE);
  std::uint8_t* start_;
};

// Guard bytes show a stray write but not a stray read, and ASan does not follow masked vectors.
void expect_right_at_the_edge(const Target& target, Cipher cipher, std::size_t bytes) {
  constexpr std::size_t count = 4;
  static const Cliff texts[count], ivs[count], extras[count];
  Pass pass({.cipher = cipher,
             .messages = std::vector<MessageShape>(count, {bytes}),
             .burst = count,
             .gcm_aad_bytes = bytes % 20,
             .in_place = true},
            openssl_reference);
  pass.prepare();
  std::vector<KeyedMessage> moved(pass.messages().begin(), pass.messages().end());
  for (std::size_t i = 0; i < count; ++i) {
    Message& message = moved[i].message;
    message.in = message.out = texts[i].at_edge({message.in, bytes}).data();
    message.iv = ivs[i].at_edge(message.iv);
    message.additional_data = extras[i].at_edge(message.additional_data);
  }
  target.open_bursts(cipher, Direction::encrypt, pass.keys().all())
      ->process({moved, pass.burst(0).authentic});
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(moved[i].message.out, bytes, pass.messages()[i].message.out);
  }
  EXPECT_NO_THROW(pass.check()) << target.name() << " " << to_string(cipher) << " " << bytes;
}

TEST(Kernels, ReadNothingPastAMessage) {
  const auto backend = make_backend();
  for (const Kernel& kernel : backend->info().kernels) {
    const Target target{backend.get(), kernel.name, Settings(backend->info().settings)};
    try {
      target.probe();
    } catch (const Unavailable&) {
      continue;
    }
    for (std::size_t bytes = 1; bytes < 700; bytes += bytes < 70 ? 1 : 23) {
      for (const Mode mode : {Mode::gcm, Mode::ctr, Mode::xts, Mode::cbc}) {
        if (mode == Mode::xts && bytes < block_bytes) continue;
        expect_right_at_the_edge(target, {mode, 128}, run_bytes({mode, 128}, bytes));
      }
    }
  }
}

TEST(Auto, NamesTheFirstKernelThatRuns) {
  const auto backend = make_backend();
  const Settings settings(backend->info().settings);
  for (const Kernel& kernel : std::span(backend->info().kernels).subspan(1)) {
    try {
      backend->probe(kernel.name, settings);
    } catch (const Unavailable&) {
      continue;
    }
    EXPECT_EQ(backend->probe("auto", settings).kernel, kernel.name);
    return;
  }
  FAIL() << "no kernel runs";
}

}  // namespace
}  // namespace aesbench::native
