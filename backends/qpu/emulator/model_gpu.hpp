// The emulator behind the Gpu interface. It keeps the time of a modelled host, and charges each
// call as it comes, so a figure is the cost of the schedule that the host code really ran.
#pragma once

#include <algorithm>
#include <map>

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

  // The emulator runs the launches at once. They count from when the QPUs are free.
  Ticket start(std::vector<Launch> launches, Thread thread) override {
    if (thread == Thread::second) work(parameters_.handoff_us * micro);
    free_at_ = std::max(free_at_, clock_.now());
    for (const Launch& launch : launches) {
      const Clock clocks = machine_.run(launch);
      bill_.clocks += clocks;
      ++bill_.launches;
      free_at_ += launch_seconds() + seconds(clocks);
    }
    clock_.expect(free_at_);
    ends_[++tickets_] = free_at_;
    return tickets_;
  }

  bool has_ended(Ticket ticket) override { return end_of(ticket) <= clock_.now(); }

  void wait(Ticket ticket) override {
    clock_.wait_until(end_of(ticket));
    ends_.erase(ends_.begin(), ends_.upper_bound(ticket));
  }

  void abandon() noexcept override { wait(tickets_); }

  void open_account(bool /*wanted*/) override {
    clock_.restart();
    free_at_ = 0;
    clear_bill();
  }

  Cost take_cost() override {
    const double launching = bill_.launches * launch_seconds();
    const double on_qpus = launching + seconds(bill_.clocks);
    const double copying = bill_.copies.in.seconds + bill_.copies.out.seconds;
    Cost cost{.kernel_seconds = on_qpus,
              .cycles = bill_.clocks,
              .clock_hz = parameters_.mhz * mega,
              .counters = {{"launches", bill_.launches}},
              .seconds = clock_.now() - bill_.since,
              .cpu_seconds = bill_.working + copying + (polls_ ? on_qpus : 0),
              .launch_seconds = launching,
              .host_seconds = bill_.working};
    bill_.copies.add_counters(cost);
    for (const CounterInfo& counter : counter_list) {
      cost.counters.push_back(
          {counter.name, static_cast<double>(machine_.counters().*counter.member)});
    }
    clear_bill();
    return cost;
  }

  ModelClock* model_clock() override { return &clock_; }

  std::optional<double> modelled_seconds(const std::function<void()>& set_up) override {
    open_account(true);
    set_up();
    return clock_.now();
  }

  void note_host_work(const HostWork& done) override {
    work(static_cast<double>(done.calls) * parameters_.host_us * micro +
         static_cast<double>(done.messages) * parameters_.message_us * micro +
         seconds_at(parameters_.compute_mbps, done.computed_bytes));
  }

 private:
  static constexpr double micro = 1e-6, mega = 1e6;

  struct Bill {
    double since = 0;
    double working = 0;  // apart from copies
    double launches = 0;
    CopyAccount copies = {};
    Clock clocks = 0;
  };

  void clear_bill() {
    bill_ = {.since = clock_.now()};
    machine_.counters() = {};
  }

  double end_of(Ticket ticket) const { return ends_.contains(ticket) ? ends_.at(ticket) : 0; }

  double seconds(Clock clocks) const {
    return static_cast<double>(clocks) / (parameters_.mhz * mega);
  }

  void work(double duration) {
    clock_.spend(duration);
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
    clock_.spend(duration);
  }

  Parameters parameters_;
  bool polls_;
  Memory memory_;
  Machine machine_;
  Bill bill_;
  ModelClock clock_;
  double free_at_ = 0;
  Ticket tickets_ = 0;
  std::map<Ticket, double> ends_;  // of those not yet waited for
};

}  // namespace aesbench::qpu
