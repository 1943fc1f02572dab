// The emulator behind the Gpu interface. It keeps the time of a modelled host, and charges each
// call as it comes, so a figure is the cost of the schedule that the host code really ran.
#pragma once

#include <algorithm>

#include "qpu/emulator/machine.hpp"
#include "qpu/gpu.hpp"

namespace aesbench::qpu {

class ModelGpu final : public Gpu {
 public:
  explicit ModelGpu(const Parameters& parameters)
      : parameters_(parameters), machine_(memory_, parameters) {}

  BusAddress allocate(std::size_t bytes) override { return memory_.allocate(bytes); }
  void release(BusAddress allocation) override { memory_.release(allocation); }

  void write(BusAddress to, Bytes from) override {
    std::ranges::copy(from, memory_.bytes(to, from.size()).begin());
    charge_copy(from.size());
  }

  void read(BusAddress from, std::span<std::uint8_t> to) override {
    std::ranges::copy(memory_.bytes(from, to.size()), to.begin());
    charge_copy(to.size());
  }

  void launch(std::span<const Job> jobs, const std::function<void()>& meanwhile) override {
    const Clock clocks = machine_.run(jobs);
    bill_.clocks += clocks;
    ++bill_.launches;
    if (meanwhile) work(parameters_.handoff_us * micro);
    const double done = bill_.now + parameters_.launch_us * micro + seconds(clocks);
    if (meanwhile) meanwhile();
    bill_.now = std::max(bill_.now, done);
  }

  Cost measure(const std::function<void()>& message) override {
    bill_ = {};
    machine_.counters() = {};
    work(parameters_.host_us * micro);
    message();
    const double launching = bill_.launches * parameters_.launch_us * micro;
    Cost cost{.kernel_seconds = launching + seconds(bill_.clocks),
              .cycles = bill_.clocks,
              .clock_hz = parameters_.mhz * mega,
              .counters = {{"launches", bill_.launches},
                           {"launch_seconds", launching},
                           {"copy_seconds", bill_.copying}},
              .seconds = bill_.now,
              .cpu_seconds = bill_.working};
    for (const CounterInfo& counter : counter_list) {
      cost.counters.push_back(
          {counter.name, static_cast<double>(machine_.counters().*counter.member)});
    }
    return cost;
  }

  std::optional<double> modelled_upload_seconds(std::size_t bytes) const override {
    return copy_seconds(bytes);
  }

 private:
  static constexpr double micro = 1e-6, mega = 1e6;

  struct Bill {
    double now = 0, working = 0, copying = 0, launches = 0;
    Clock clocks = 0;
  };

  double seconds(Clock clocks) const {
    return static_cast<double>(clocks) / (parameters_.mhz * mega);
  }

  void work(double duration) {
    bill_.now += duration;
    bill_.working += duration;
  }

  // The rate is for a byte that goes in and comes out; each way gets half the time.
  double copy_seconds(std::size_t bytes) const {
    return static_cast<double>(bytes) / (2 * parameters_.copy_mbps * mega);
  }

  void charge_copy(std::size_t bytes) {
    bill_.copying += copy_seconds(bytes);
    work(copy_seconds(bytes));
  }

  Parameters parameters_;
  Memory memory_;
  Machine machine_;
  Bill bill_;
};

}  // namespace aesbench::qpu
