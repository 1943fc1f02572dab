#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/cpu_backend.hpp"
#include "conformance/conformance.hpp"
#include "native/context.hpp"
#include "pass/pass.hpp"

// Forced inlining would make the stand-in take minutes to compile.
#define ALWAYS_INLINE
#include "native/routines.hpp"
#include "native/stand_in_test.hpp"

namespace aesbench::native {

std::unique_ptr<Backend> make_backend();

namespace {

Routines routines_of(const Request& request) {
  return routines_for<StandIn>(request.cipher.mode, request.direction);
}

struct FourLanes : Backend {
  FourLanes()
      : Backend(common::cpu_backend_info("four", "", {{"lanes", "", native_modes(), {128}}})) {}
  Device probe(const std::string&, const Settings&) const override { return {}; }
  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return open_context(routines_of(request), request, keys);
  }
};

TEST(Modes, AreRightOnFourLanes) {
#if !defined(__x86_64__)
  GTEST_SKIP() << "only x86 has four lanes, and under QEMU this takes minutes";
#endif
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
             .aad_bytes = bytes % 20,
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
  target.open(cipher, Direction::encrypt, pass.keys().all())->run({moved, pass.burst(0).authentic});
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(moved[i].message.out, bytes, pass.messages()[i].message.out);
  }
  EXPECT_NO_THROW(pass.check()) << target.name() << " " << to_string(cipher) << " " << bytes;
}

// Each kernel that this machine can run.
std::vector<Target> runnable_kernels() {
  static const auto backend = make_backend();
  std::vector<Target> targets;
  for (const Kernel& kernel : backend->info().kernels) {
    const Target target{backend.get(), kernel.name, Settings(backend->info().settings)};
    try {
      target.probe();
    } catch (const Unavailable&) {
      continue;
    }
    targets.push_back(target);
  }
  return targets;
}

TEST(Kernels, ReadNothingPastAMessage) {
  for (const Target& target : runnable_kernels()) {
    for (std::size_t bytes = 1; bytes < 2100; bytes += bytes < 70 ? 1 : 23 + bytes / 700 * 78) {
      for (const Mode mode :
           {Mode::gcm, Mode::ccm, Mode::gcm_siv, Mode::ctr, Mode::xts, Mode::cbc}) {
        if (mode == Mode::xts && bytes < block_bytes) continue;
        expect_right_at_the_edge(target, {mode, 128}, run_bytes({mode, 128}, bytes));
      }
    }
  }
}

// The number of keys decides how many powers each has.
TEST(Kernels, SealPacketsOnBothSidesOfEachLimitOfKeysAndLength) {
  const FourLanes four_lanes;
  std::vector<Target> targets = runnable_kernels();
  targets.push_back({&four_lanes, "lanes", Settings(context_settings())});
  const std::size_t lengths[] = {1,   32,  33,   44,   48,   49,   128,  129,  256, 257,
                                 512, 513, 2047, 2048, 2049, 2561, 4097, 6200, 16};
  for (const std::size_t keys : {1, 8, 9, 4097}) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      PassShape shape{.cipher = {Mode::gcm, 128}, .direction = direction, .keys = keys};
      for (std::size_t i = 0; i < 2 * std::size(lengths); ++i) {
        const auto key = static_cast<std::uint32_t>((keys - 1 + 997 * i) % keys);
        shape.messages.push_back({lengths[i / 2], key});
      }
      for (std::size_t bytes = 34; bytes < 800; bytes += bytes < 48 ? 1 : 15) {
        shape.messages.push_back({bytes, static_cast<std::uint32_t>(bytes % keys)});
      }
      shape.burst = shape.messages.size();
      shape.aad_bytes = 13;
      Pass pass(shape, openssl_reference);
      for (const Target& target : targets) {
        if (keys > 9 && target.kernel == "lanes") continue;  // too slow to set up
        pass.prepare();
        target.open(shape.cipher, direction, pass.keys().all())->run(pass.burst(0));
        EXPECT_NO_THROW(pass.check()) << target.name() << ", " << keys << " keys";
      }
    }
  }
}

TEST(Kernels, EncryptCbcInEitherNumberOfStreams) {
  const FourLanes four_lanes;
  std::vector<Target> targets = runnable_kernels();
  targets.push_back({&four_lanes, "lanes", Settings(context_settings())});
  for (const std::size_t keys : {1, 5}) {
    PassShape shape{.cipher = {Mode::cbc, 128}, .keys = keys, .burst = 40};
    for (std::uint32_t i = 0; i < shape.burst; ++i) {
      shape.messages.push_back({208 + 16 * (i * 7 % 11), static_cast<std::uint32_t>(i % keys)});
    }
    Pass pass(shape, openssl_reference);
    for (Target target : targets) {
      for (const char* streams : {"16", "32"}) {
        target.settings.set("streams", streams);
        pass.prepare();
        target.open(shape.cipher, Direction::encrypt, pass.keys().all())->run(pass.burst(0));
        EXPECT_NO_THROW(pass.check()) << target.name() << ", " << streams << " streams";
      }
    }
  }
}

// A new key gets fewer powers than the first, whose own must not be used.
TEST(Kernels, SealEveryLengthOfPacketAfterANewKey) {
  const Cipher cipher{Mode::gcm, 128};
  for (const Target& target : runnable_kernels()) {
    const auto context =
        target.open(cipher, Direction::encrypt, SeededKeys(cipher, 99).all(), lone_messages);
    for (std::size_t bytes = 16; bytes <= 2064; bytes += 16) {
      Pass pass({.cipher = cipher, .messages = {{bytes}}, .seed = bytes}, openssl_reference);
      pass.prepare();
      context->rekey(pass.keys()[0]);
      context->run(pass.burst(0));
      EXPECT_NO_THROW(pass.check()) << target.name() << ", " << bytes << " B";
    }
  }
}

// What a thread's stack holds after it has done that work.
std::vector<std::uint8_t> stack_after(std::function<void()> work) {
  std::vector<std::uint8_t> stack(256 << 10);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  EXPECT_EQ(pthread_attr_setstack(&attributes, stack.data(), stack.size()), 0);
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread;
  EXPECT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return stack;
}

// The key that the first message's text is encrypted under. In GCM-SIV it comes from the nonce.
Block text_key_of(const Pass& pass) {
  Block key;
  std::ranges::copy(pass.keys()[0], key.begin());
  if (pass.shape().cipher.mode != Mode::gcm_siv) return key;
  for (const std::uint8_t half : {0, 1}) {
    Block in{static_cast<std::uint8_t>(2 + half)}, out;
    std::ranges::copy(pass.messages()[0].message.iv, in.begin() + 4);
    openssl_reference({Mode::ecb, 128}, pass.keys()[0],
                      {{}, {}, in.data(), out.data(), block_bytes, {}});
    std::copy_n(out.begin(), 8, key.begin() + 8 * half);
  }
  return key;
}

// As a harness does, which closes a context from much nearer the top of its stack.
[[gnu::noinline]] void run_from_deep_down(BurstContext& context, const Burst& burst) {
  volatile std::uint8_t frames[20 << 10];
  frames[0] = 0;
  context.run(burst);
  frames[1] = frames[0];
}

TEST(Kernels, LeaveNoKeyOnTheStack) {
#if defined(AESBENCH_SANITIZE)
  GTEST_SKIP() << "ASan makes the frames far larger";
#endif
  for (const Target& target : runnable_kernels()) {
    for (const Mode mode : {Mode::gcm, Mode::ccm, Mode::gcm_siv, Mode::cbc}) {
      for (const std::size_t burst : {1, 8}) {
        const Cipher cipher{mode, 128};
        Pass pass({.cipher = cipher,
                   .messages = {{48}, {48}, {48}, {48}, {1504}, {1504}, {1504}, {1504}},
                   .burst = burst},
                  openssl_reference);
        pass.prepare();
        const auto work = [&] {
          const auto context =
              target.open(cipher, Direction::encrypt, pass.keys().all(), {.burst = burst});
          burst > 1 ? run_from_deep_down(*context, pass.burst(0)) : context->run(pass.burst(0));
        };
        stack_after(work);  // the loader saves the registers when it first binds a call
        const std::vector<std::uint8_t> stack = stack_after(work);
        const Block key = text_key_of(pass);
        EXPECT_EQ(memmem(stack.data(), stack.size(), key.data(), key.size()), nullptr)
            << target.name() << " " << to_string(cipher) << ", a burst of " << burst;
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
