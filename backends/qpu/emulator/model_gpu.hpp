// The emulator behind the Gpu interface. It keeps the time of a modelled host, and charges each
// call as it comes, so a figure is the cost of the schedule that the host code really ran.
#pragma once

#include <algorithm>

#include "qpu/board/wide_copy.hpp"
#include "qpu/copy_account.hpp"
#include "qpu/emulator/machine.hpp"
#include "qpu/gpu.hpp"

namespace aesbench::qpu {

class ModelGpu final : public Gpu {
 public:
  explicit ModelGpu(const Parameters& parameters, Launching launching = Launching::mailbox)
      : parameters_(parameters),
        polls_(launching == Launching::registers),
        machine_(memory_, parameters) {}

  BusAddress allocate(std::size_t bytes) override { return memory_.allocate(bytes); }
  void release(BusAddress allocation) override { memory_.release(allocation); }

  void write(BusAddress to, Bytes from) override {
    std::ranges::copy(from, memory_.bytes(to, from.size()).begin());
    const std::size_t wide = wide_middle(to, from.size()).bytes;
    charge_copy(bill_.copies.in, from.size(),
                seconds_at(parameters_.copy_in_mbps, wide) +
                    seconds_at(parameters_.copy_in_words_mbps, round_up(from.size() - wide, 4)));
  }

  void read(BusAddress from, std::span<std::uint8_t> to) override {
    std::ranges::copy(memory_.bytes(from, to.size()), to.begin());
    const std::size_t touched = round_up(from % wide_bytes + to.size(), wide_bytes);
    charge_copy(bill_.copies.out, to.size(), seconds_at(parameters_.copy_out_mbps, touched));
  }

  void launch(std::span<const Job> jobs, const std::function<void()>& meanwhile) override {
    const Clock clocks = machine_.run(jobs);
    bill_.clocks += clocks;
    ++bill_.launches;
    if (meanwhile) work(parameters_.handoff_us * micro);
    const double duration = launch_seconds() + seconds(clocks), done = bill_.now + duration;
    if (polls_) bill_.working += duration;
    if (meanwhile) meanwhile();
    bill_.now = std::max(bill_.now, done);
  }

  Cost measure(const std::function<void()>& message) override {
    bill_ = {};
    machine_.counters() = {};
    work(parameters_.host_us * micro);
    message();
    const double launching = bill_.launches * launch_seconds();
    Cost cost{.kernel_seconds = launching + seconds(bill_.clocks),
              .cycles = bill_.clocks,
              .clock_hz = parameters_.mhz * mega,
              .counters = {{"launches", bill_.launches}},
              .seconds = bill_.now,
              .cpu_seconds = bill_.working,
              .launch_seconds = launching};
    bill_.copies.add_counters(cost);
    for (const CounterInfo& counter : counter_list) {
      cost.counters.push_back(
          {counter.name, static_cast<double>(machine_.counters().*counter.member)});
    }
    return cost;
  }

  std::optional<double> modelled_seconds(const std::function<void()>& set_up) override {
    bill_ = {};
    set_up();
    return bill_.now;
  }

  void note_host_work(const HostWork& done) override {
    work(static_cast<double>(done.messages) * parameters_.message_us * micro +
         seconds_at(parameters_.compute_mbps, done.computed_bytes));
  }

 private:
  static constexpr double micro = 1e-6, mega = 1e6;

  struct Bill {
    double now = 0, working = 0, launches = 0;
    CopyAccount copies = {};
    Clock clocks = 0;
  };

  double seconds(Clock clocks) const {
    return static_cast<double>(clocks) / (parameters_.mhz * mega);
  }

  void work(double duration) {
    bill_.now += duration;
    bill_.working += duration;
  }

  double launch_seconds() const {
    return (polls_ ? parameters_.register_launch_us : parameters_.launch_us) * micro;
  }

  static double seconds_at(double mbps, std::size_t bytes) {
    return static_cast<double>(bytes) / (mbps * mega);
  }

  // `copy_mbps` is for a byte that goes in and comes out; each way gets half the time.
  void charge_copy(CopyAccount::Way& way, std::size_t bytes, double by_our_method) {
    const double duration =
        parameters_.copy_mbps > 0 ? seconds_at(2 * parameters_.copy_mbps, bytes) : by_our_method;
    way.add(bytes, duration);
    work(duration);
  }

  Parameters parameters_;
  bool polls_;
  Memory memory_;
  Machine machine_;
  Bill bill_;
};

}  // namespace aesbench::qpu
