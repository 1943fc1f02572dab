// DPDK's real software drivers, with faults put between them and us.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <thread>

#ifdef AESBENCH_SANITIZE
#include <sanitizer/lsan_interface.h>
#endif

#include "aesbench/target.hpp"
#include "dpdk/device.hpp"
#include "pass/feed.hpp"
#include "system/affinity.hpp"

namespace aesbench::dpdk {

std::unique_ptr<Backend> make_backend();

namespace {

using Operations = rte_crypto_op**;

constexpr Cipher gcm{Mode::gcm, 128};
const CpuList cpus_at_start = usable_cpus();

// Each `name` is a device of its own, so that one test's faults do not reach another.
Target target_of(const std::string& driver, const std::string& name = "") {
  static const std::unique_ptr<Backend> backend = make_backend();
  Target target{backend.get(), "cryptodev", Settings(backend->info().settings)};
  target.settings.set("device", driver);
  if (!name.empty()) target.settings.set("options", "name:" + name);
  return target;
}

PassShape packets(Cipher cipher, Direction direction, std::size_t count, std::size_t burst) {
  PassShape shape{.cipher = cipher, .direction = direction, .keys = 5, .burst = burst};
  shape.aad_bytes = cipher.authenticates() ? 8 : 0;
  for (std::uint32_t i = 0; i < count; ++i) shape.messages.push_back({16 + 16 * (i % 7), i % 5});
  return shape;
}

Feed feed_for(const Target& target, const PassShape& shape, std::size_t depth) {
  const SeededKeys keys(shape.cipher, shape.seed, shape.keys);
  return Feed(target.open(shape.cipher, shape.direction, keys.all(), {shape.burst, depth}), depth);
}

// A pass in DPDK's memory, and a context for it.
struct Trial {
  Trial(const Target& target, const PassShape& shape, std::size_t depth = 4, bool in_dpdk = true)
      : feed(feed_for(target, shape, depth)),
        pass(shape, portable_reference, in_dpdk ? feed.allocator() : Allocate()) {}

  // Throws if any byte is wrong. Gives the total of one counter.
  double check(const std::string& counter = "") {
    double total = 0;
    feed.run_and_check(pass, [&](const Cost& cost) {
      for (const Counter& each : cost.counters) total += each.name == counter ? each.value : 0;
    });
    pass.check_input();
    return total;
  }

  std::string error() {
    try {
      check();
    } catch (const DeviceError& error) {
      return error.what();
    }
    return "no error";
  }

  Feed feed;
  Pass pass;
};

// Takes the place of a device's two calls, for as long as it lives.
class Faults {
 public:
  explicit Faults(const Target& target)
      : calls_((*rte().crypto_fp_ops)[CryptoDevice::of(choice_in(target.settings)).id()]) {
    real_enqueue = calls_.enqueue_burst;
    real_dequeue = calls_.dequeue_burst;
  }
  ~Faults() {
    calls_.enqueue_burst = real_enqueue;
    calls_.dequeue_burst = real_dequeue;
  }
  void enqueue(enqueue_pkt_burst_t call) { calls_.enqueue_burst = call; }
  void dequeue(dequeue_pkt_burst_t call) { calls_.dequeue_burst = call; }

  static inline enqueue_pkt_burst_t real_enqueue;
  static inline dequeue_pkt_burst_t real_dequeue;

 private:
  struct rte_crypto_fp_ops& calls_;
};

struct Driver : testing::TestWithParam<std::string> {
  void SetUp() override {
#ifndef __x86_64__
    if (GetParam() == "crypto_aesni_mb") GTEST_SKIP() << "it is for x86-64";
#endif
  }
  const Target target = target_of(GetParam());
};

TEST_P(Driver, CopiesOnlyWhatLiesOutsideDpdksMemory) {
  for (const Mode mode : {Mode::cbc, Mode::ctr, Mode::gcm, Mode::ccm, Mode::cbc_hmac_sha256}) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      for (const bool in_place : {false, true}) {
        PassShape shape = packets({mode, 128}, direction, 40, 8);
        shape.in_place = in_place;
        EXPECT_EQ(Trial(target, shape).check("staged_operations"), 0) << to_string(mode);
        EXPECT_EQ(Trial(target, shape, 4, false).check("staged_operations"), 40);
      }
    }
  }
}

TEST_P(Driver, TakesABurstLongerThanItsQueue) {
  PassShape shape = packets(gcm, Direction::decrypt, 6000, 3000);
  shape.in_place = true;
  shape.forged = 2500;
  Trial(target, shape).check();
}

TEST_P(Driver, WaitsWhenTheStagingAreaIsFull) {
  PassShape shape = packets(gcm, Direction::encrypt, 80, 40);
  for (MessageShape& message : shape.messages) message.bytes = 30'000;
  EXPECT_EQ(Trial(target, shape, 2, false).check("staged_operations"), 80);
}

TEST_P(Driver, TriesAgainWhenTheQueueIsFull) {
  static unsigned held;
  held = 0;
  Faults faults(target);
  faults.enqueue([](void* queue, Operations operations, std::uint16_t count) {
    count = Faults::real_enqueue(queue, operations, std::min<unsigned>(count, 5 - held));
    held += count;
    return count;
  });
  faults.dequeue([](void* queue, Operations operations, std::uint16_t count) {
    count = Faults::real_dequeue(queue, operations, count);
    held -= count;
    return count;
  });
  PassShape shape = packets(gcm, Direction::encrypt, 96, 32);
  shape.in_place = true;  // so that an operation which ran twice would show
  EXPECT_GE(Trial(target, shape).check("queue_full"), 96 / 5 - 1);
}

TEST_P(Driver, WaitsForTheOldestBurstWhenALaterOneComesBackFirst) {
  static std::vector<rte_crypto_op*> held;
  Faults faults(target);
  faults.dequeue([](void* queue, Operations operations, std::uint16_t) -> std::uint16_t {
    while (Faults::real_dequeue(queue, operations, 1) == 1) held.push_back(operations[0]);
    if (held.empty()) return 0;
    operations[0] = held.back();
    held.pop_back();
    return 1;
  });
  Trial(target, packets(gcm, Direction::encrypt, 96, 8)).check();
}

TEST_P(Driver, ReportsAFailedOperationAndGoesOn) {
  for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
    Trial run(target, packets(gcm, direction, 96, 8));
    {
      Faults faults(target);
      faults.dequeue([](void* queue, Operations operations, std::uint16_t count) {
        count = Faults::real_dequeue(queue, operations, count);
        if (count > 0) operations[count - 1]->status = RTE_CRYPTO_OP_STATUS_INVALID_ARGS;
        return count;
      });
      EXPECT_TRUE(run.error().ends_with("with the status 'invalid arguments'"));
    }
    run.check();
  }
}

TEST_P(Driver, GivesEachThreadItsOwnQueuePair) {
  const PassShape shape = packets(gcm, Direction::encrypt, 256, 16);
  std::vector<std::unique_ptr<Trial>> runs;
  try {
    while (runs.size() < 10'000) runs.push_back(std::make_unique<Trial>(target, shape));
  } catch (const Unsupported&) {
  }
  EXPECT_EQ(runs.size(), std::max<std::size_t>(8, usable_cpus().size()));
  std::vector<std::jthread> threads;
  threads.reserve(runs.size());
  for (const auto& run : runs) {
    threads.emplace_back([&run] {
      for (int times = 0; times < 20; ++times) EXPECT_NO_THROW(run->check());
    });
  }
}

TEST_P(Driver, RefusesABurstBeforeItChangesAnyText) {
  std::vector<std::uint8_t> text(70'000, 7);
  Block key{}, iv{}, tag{};
  const Bytes one_key = key;
  const auto context = target.open(gcm, Direction::encrypt, {&one_key, 1});
  const Message fits{Bytes(iv).first(12), {}, text.data(), text.data(), 64, tag};
  Message too_long = fits, short_iv = fits;
  too_long.bytes = text.size();
  short_iv.iv = fits.iv.first(1);
  for (const Message& refused : {too_long, short_iv}) {
    std::vector<KeyedMessage> messages(3000, {fits});
    messages.push_back({refused});
    std::vector<std::uint8_t> verdicts(messages.size());
    EXPECT_THROW(context->run({messages, verdicts}), Unsupported);
    EXPECT_EQ(std::ranges::count(text, 7), text.size());
  }
}

INSTANTIATE_TEST_SUITE_P(, Driver, testing::Values("crypto_openssl", "crypto_aesni_mb"),
                         [](const auto& info) { return info.param; });

// This driver then stops enqueueing, as if its queue were full.
TEST(OpensslDriver, ReportsAnOperationThatItRejects) {
  const Target target = target_of("crypto_openssl");
  Faults faults(target);
  faults.enqueue([](void* queue, Operations operations, std::uint16_t count) {
    if (count == 8) operations[3]->sym->session = nullptr;
    return Faults::real_enqueue(queue, operations, count);
  });
  EXPECT_TRUE(Trial(target, packets(gcm, Direction::encrypt, 32, 8)).error().ends_with("session'"));
}

// As crypto_virtio does with a long one, and it loses a buffer at each try.
TEST(Device, ThatWillNotTakeAnOperationIsNotAskedForEver) {
  static int tries;
  tries = 0;
  const Target target = target_of("crypto_openssl");
  Trial trial(target, packets(gcm, Direction::encrypt, 32, 8));
  {
    Faults faults(target);
    faults.enqueue([](void* queue, Operations operations, std::uint16_t) {
      return Faults::real_enqueue(queue, operations, ++tries == 1 ? 3 : 0);
    });
    EXPECT_TRUE(trial.error().ends_with("of 64 B, with the status 'not processed'"));
  }
  EXPECT_EQ(tries, 2);
  trial.check();
}

TEST(Device, ThatStaysSilentIsGivenUpForGood) {
#ifdef AESBENCH_SANITIZE
  const __lsan::ScopedDisabler its_sessions_are_never_freed;
#endif
  const PassShape shape = packets(gcm, Direction::encrypt, 32, 8);
  Target target = target_of("crypto_openssl", "mute");
  target.settings.set("timeout", "0.1");
  Faults faults(target);
  faults.dequeue([](void*, Operations, std::uint16_t) -> std::uint16_t { return 0; });
  Trial trial(target, shape);
  EXPECT_TRUE(trial.error().starts_with("crypto_openssl finished no operation in 0.1 s"));
  EXPECT_TRUE(trial.error().starts_with("crypto_openssl finished no operation"));
  EXPECT_THROW(Trial(target, shape), DeviceError);
}

// As it does without an IOMMU. Here the device sees each odd page a long way off.
TEST(Device, ThatSeesThePagesApartGetsNoTextAcrossTwo) {
  static constexpr std::uintptr_t page = 4096;
  static const auto scattered = [](const void* host) -> rte_iova_t {
    const auto address = reinterpret_cast<std::uintptr_t>(host);
    return address + (rte_iova_t{address / page % 2} << 50);
  };
  const Target target = target_of("crypto_openssl");
  Faults faults(target);
  auto& translate = const_cast<Library&>(rte()).mem_virt2iova;
  const auto real = std::exchange(translate, scattered);
  Trial trial(target, packets(gcm, Direction::encrypt, 2000, 32));
  translate = real;
  faults.enqueue([](void* queue, Operations operations, std::uint16_t count) {
    for (const rte_crypto_op* operation : std::span(operations, count)) {
      // What is staged runs in place.
      if (operation->sym->m_dst == nullptr) continue;
      for (const rte_mbuf* buffer : {operation->sym->m_src, operation->sym->m_dst}) {
        const std::size_t last = buffer->data_len - 1;
        EXPECT_EQ(rte_pktmbuf_iova_offset(buffer, last),
                  scattered(rte_pktmbuf_mtod_offset(buffer, char*, last)));
      }
    }
    return Faults::real_enqueue(queue, operations, count);
  });
  const double staged = trial.check("staged_operations");
  EXPECT_GT(staged, 0);
  EXPECT_LT(staged, 100);
}

// As Octeon's drivers do.
TEST(Device, ThatWantsRoomGetsItAroundEachText) {
  const Target target = target_of("crypto_openssl", "roomy");
  auto& info = const_cast<rte_cryptodev_info&>(CryptoDevice::of(choice_in(target.settings)).info());
  info.min_mbuf_headroom_req = 24;
  info.min_mbuf_tailroom_req = 8;
  Faults faults(target);
  faults.enqueue([](void* queue, Operations operations, std::uint16_t count) {
    for (const rte_crypto_op* operation : std::span(operations, count)) {
      const rte_mbuf& buffer = *operation->sym->m_src;
      EXPECT_GE(buffer.data_off, 24);
      EXPECT_GE(buffer.buf_len - buffer.data_off - buffer.data_len, 8);
      auto* text = static_cast<std::uint8_t*>(buffer.buf_addr) + buffer.data_off;
      std::fill_n(text - 24, 24, 0);
      std::fill_n(text + buffer.data_len, 8, 0);
    }
    return Faults::real_enqueue(queue, operations, count);
  });
  EXPECT_EQ(Trial(target, packets(gcm, Direction::encrypt, 32, 8)).check("staged_operations"), 32);
}

TEST(Process, KeepsItsCpus) {
  target_of("crypto_openssl").probe();
  EXPECT_EQ(usable_cpus(), cpus_at_start);
}

TEST(Process, RefusesAChildAndLeavesTheParentsMemoryAlone) {
  std::optional<Trial> run(std::in_place, target_of("crypto_openssl"),
                           packets(gcm, Direction::encrypt, 32, 8));
  run->check();
  if (fork() == 0) {
    int status = 1;
    try {
      run->feed.run(run->pass, 1);
    } catch (const Unavailable&) {
      status = 0;
    }
    run.reset();
    _exit(status);
  }
  int status = -1;
  wait(&status);
  EXPECT_EQ(status, 0);
  run->check();
}

struct Scheduler : testing::Test {
  void SetUp() override {
    if (cpus_at_start.size() < 2) GTEST_SKIP() << "it needs a second CPU";
    target.settings.set("workers", "1");
  }
  Target target = target_of("crypto_openssl");
};

// Its rings hold 255 operations.
TEST_F(Scheduler, FillsItsQueue) {
  PassShape shape = packets(gcm, Direction::decrypt, 2000, 1000);
  shape.in_place = true;
  shape.forged = 700;
  EXPECT_GT(Trial(target, shape).check("queue_full"), 0);
}

TEST_F(Scheduler, WorksOnAnotherThreadOnlyWhileAContextIsOpen) {
  using namespace std::chrono_literals;
  const auto cpu_seconds_while_sleeping = [] {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(100ms);
    return static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
  };
  for (int twice = 0; twice < 2; ++twice) {
    {
      Trial run(target, packets(gcm, Direction::encrypt, 32, 8));
      run.check();
      EXPECT_THROW(feed_for(target, run.pass.shape(), 1), Unsupported);
      double seconds = 0;
      for (int tries = 0; tries < 100 && seconds < 0.01; ++tries) {
        seconds += cpu_seconds_while_sleeping();
      }
      EXPECT_GE(seconds, 0.01);
    }
    EXPECT_LT(cpu_seconds_while_sleeping(), 0.005);
  }
}

}  // namespace
}  // namespace aesbench::dpdk
