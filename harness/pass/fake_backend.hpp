// For tests: a backend with scripted time and scripted faults, whose AES is the portable reference.
#pragma once

#include <cmath>
#include <cstring>
#include <utility>

#include "aesbench/energy.hpp"
#include "measure/clock.hpp"
#include "reference/reference.hpp"

namespace aesbench {

struct FakeClock : Clock {
  double wall() const override { return now; }
  double cpu() const override { return now / 4; }
  double thread_cpu() const override { return now * share_of_cpu; }
  std::optional<CounterReading> thread_cycles() const override {
    if (!counts_cycles) return std::nullopt;
    const auto cycles = static_cast<std::uint64_t>(std::llround(now * 3e9));
    return now < counter_stops_at ? CounterReading{cycles, 0}
                                  : CounterReading{cycles - 3'000'000, 1'000'000};
  }
  double core_hz() const override { return 2e9; }
  void sleep(double seconds) const override {
    now += seconds;
    slept += seconds;
  }
  double spin_until(double time) const override { return now = std::max(now, time); }

  mutable double now = 0;
  mutable double slept = 0;
  double share_of_cpu = 1;
  bool counts_cycles = false;
  double counter_stops_at = INFINITY;  // for a millisecond
  std::vector<double> delays;          // of the next messages, the last first
  // Whoever runs right after a context with the fault "evicts" takes twice as long.
  const void* running = nullptr;
  bool running_evicts = false;
  bool caches_are_cold = false;
};

// 10 W at work, and 2 W asleep.
struct FakeMeter : EnergyMeter {
  explicit FakeMeter(const FakeClock& clock) : clock(clock) {}
  std::string name() const override { return "fake"; }
  double least_seconds() const override { return 1; }
  std::optional<double> joules_during(const std::function<void()>& work) override {
    const double before = 10 * clock.now - 8 * clock.slept;
    work();
    return 10 * clock.now - 8 * clock.slept - before;
  }

  const FakeClock& clock;
};

// A message takes 1 ms plus 1 us a byte, and opening takes 5 ms. ECB and CTR only.
class FakeContext : public Context {
 public:
  FakeContext(Request request, Bytes key, FakeClock& clock)
      : request_(std::move(request)), key_(key.begin(), key.end()), clock_(clock) {
    clock_.now += 5e-3;
  }

  void start(const Block& iv) override { counter_ = iv; }
  void rekey(Bytes key) override {
    key_.assign(key.begin(), key.end());
    clock_.now += 5e-3;
  }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    if (std::exchange(clock_.running, this) != this) {
      clock_.caches_are_cold = std::exchange(clock_.running_evicts, is("evicts"));
    }
    clock_.now += seconds(bytes) * (clock_.caches_are_cold ? 2 : 1);
    if (!clock_.delays.empty()) {
      clock_.now += clock_.delays.back();
      clock_.delays.pop_back();
    }
    if (is("refuses") || (is("picky") && bytes < 32)) throw Unsupported("not today");
    if (is("throws")) throw DeviceError("the device\nburned");
    if (is("lazy") && ++calls_ > 3) return;
    std::vector<std::uint8_t> result(bytes);
    portable_reference(request_.cipher, key_, {counter_, {}, in, result.data(), bytes, {}});
    for (std::size_t at = 0; at < bytes && !is("forgets"); at += block_bytes) {
      for (int i = 15; i >= (is("short-counter") ? 12 : 0) && ++counter_[i] == 0;) --i;
    }
    std::memcpy(out, result.data(), bytes - (is("missing") ? 1 : 0));
    if (is("wrong")) out[bytes / 2] ^= 1;
    if (is("overrun")) out[bytes] = 0;
    if (is("underrun")) out[-1] = 0;
    if (is("scribbles") && in != out) const_cast<std::uint8_t*>(in)[-1] = 0;
  }

  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    process(in, out, bytes);
    const auto length = static_cast<double>(bytes);
    Cost cost{.kernel_seconds = 1e-6 * length,
              .cycles = 100 + 3 * bytes,
              .counters = {{"stalls", 7 + 2 * length}, {"ipc", 1.5, Counter::Kind::level}},
              .seconds = seconds(bytes)};
    if (is("hot")) cost.throttled = 5;
    return cost;
  }

  std::optional<Budget> budget() const override { return Budget{4096, 1024}; }

 private:
  static double seconds(std::size_t bytes) { return 1e-3 + 1e-6 * static_cast<double>(bytes); }
  bool is(std::string_view fault) const { return request_.settings.text("fault") == fault; }

  Request request_;
  std::vector<std::uint8_t> key_;
  FakeClock& clock_;
  Block counter_{};
  int calls_ = 0;
};

class FakeBackend : public Backend {
 public:
  FakeBackend(std::string name, FakeClock& clock, Timing timing, bool on_cpu)
      : Backend({.name = std::move(name),
                 .summary = "",
                 .kernels = {{"plain", "", {Mode::ecb, Mode::ctr}, {128}, {Direction::encrypt}}},
                 .settings = {Setting::text("fault", "", ""), Setting::text("program", "", "")},
                 .on_cpu = on_cpu,
                 .users_code = UsersCode{{"program"}, "program", true}}),
        clock_(clock),
        timing_(timing) {}

  std::shared_ptr<const Backend> load(const Settings&) const override {
    return std::make_shared<FakeBackend>(info().name, clock_, timing_, info().on_cpu);
  }
  Device probe(const std::string&, const Settings&) const override {
    return {"=a|<b>,\"c\"", timing_};
  }
  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    return std::make_unique<FakeContext>(request, key, clock_);
  }
  std::unique_ptr<EnergyMeter> energy_meter(const Settings&) const override {
    return info().on_cpu ? nullptr : std::make_unique<FakeMeter>(clock_);
  }

 private:
  FakeClock& clock_;
  Timing timing_;
};

inline Backends fake_backends(FakeClock& clock) {
  Backends backends;
  backends.push_back(std::make_unique<FakeBackend>("cpu", clock, Timing::measured, true));
  backends.push_back(std::make_unique<FakeBackend>("card", clock, Timing::measured, false));
  backends.push_back(std::make_unique<FakeBackend>("model", clock, Timing::simulated, false));
  backends.push_back(absent_backend("gone", "install it"));
  return backends;
}

}  // namespace aesbench
