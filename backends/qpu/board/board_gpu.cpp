#include <fmt/format.h>

#include <future>
#include <map>
#include <vector>

#include "qpu/board/board.hpp"
#include "qpu/board/wide_copy.hpp"
#include "qpu/copy_account.hpp"

namespace aesbench::qpu {
namespace {

using Timer = std::chrono::steady_clock;

class BoardGpu final : public Gpu {
 public:
  BoardGpu(std::shared_ptr<Board> board, Launching launching)
      : board_(std::move(board)), launching_(launching) {}
  ~BoardGpu() override {
    abandon();
    for (Allocation* allocation : allocations_) board_->release(*allocation);
  }

  BusAddress allocate(std::size_t bytes) override {
    return allocations_.emplace_back(&board_->allocate(bytes))->bus;
  }

  void release(BusAddress bus) override {
    const auto found = std::ranges::find(allocations_, bus, &Allocation::bus);
    board_->release(**found);
    allocations_.erase(found);
  }

  void write(BusAddress to, Bytes from) override {
    copy(bill_.copies.in, from.size(), [&] { copy_to_gpu(mapped(to, from.size()), from); });
  }

  void read(BusAddress from, std::span<std::uint8_t> to) override {
    copy(bill_.copies.out, to.size(), [&] { copy_from_gpu(to, mapped(from, to.size())); });
  }

  Ticket start(std::vector<Launch> launches, Thread thread) override {
    auto in_turn = [this, launches = std::move(launches),
                    earlier = started_.empty() ? Runs() : started_.rbegin()->second]() mutable {
      // Let go of, so that no chain of them builds up. If it failed, so do these.
      if (earlier.valid()) std::exchange(earlier, {}).get();
      std::vector<Board::Run> runs;
      runs.reserve(launches.size());
      for (const Launch& launch : launches) runs.push_back(board_->execute(launch, launching_));
      return runs;
    };
    const std::launch policy =
        thread == Thread::second ? board_->second_thread() : std::launch::deferred;
    started_[++tickets_] = std::async(policy, std::move(in_turn));
    return tickets_;
  }

  bool has_ended(Ticket ticket) override {
    board_->check_held();
    return !started_.contains(ticket) ||
           started_.at(ticket).wait_for(std::chrono::seconds(0)) != std::future_status::timeout;
  }

  void wait(Ticket ticket) override {
    board_->check_held();  // a forked child has no second thread, and would wait for ever
    while (!started_.empty() && started_.begin()->first <= ticket) {
      for (const Board::Run& run : started_.begin()->second.get()) add_to_bill(run);
      started_.erase(started_.begin());
    }
  }

  // The end of each future waits for its thread.
  void abandon() noexcept override { started_.clear(); }

  void open_account(bool wanted) override { bill_ = {.times_copies = wanted}; }

  Cost take_cost() override {
    Cost cost{.kernel_seconds = bill_.kernel_seconds, .counters = {{"launches", bill_.launches}}};
    bill_.copies.add_counters(cost);
    for (const CounterInfo& counter : counter_list) {
      if (!bill_.counted || !counter.source) continue;
      cost.counters.push_back({counter.name, static_cast<double>(bill_.counters.*counter.member)});
    }
    add_conditions(cost);
    open_account(true);
    return cost;
  }

 private:
  struct Bill {
    double launches = 0, kernel_seconds = 0;
    CopyAccount copies = {};
    Counters counters = {};
    bool counted = false;
    // Reading the clock can cost more than a short copy, so timed passes go without.
    bool times_copies = false;
  };

  using Runs = std::shared_future<std::vector<Board::Run>>;

  void add_to_bill(const Board::Run& run) {
    ++bill_.launches;
    bill_.kernel_seconds += run.seconds;
    if (!run.counters) return;
    bill_.counted = true;
    for (const CounterInfo& counter : counter_list) {
      bill_.counters.*counter.member += (*run.counters).*counter.member;
    }
  }

  volatile std::uint32_t* mapped(BusAddress bus, std::size_t bytes) const {
    const auto found = std::ranges::find_if(allocations_, [&](const Allocation* allocation) {
      return bus >= allocation->bus && bus - allocation->bus + bytes <= allocation->bytes;
    });
    if (found == allocations_.end()) throw DeviceError("a copy would leave the GPU's memory");
    return (*found)->words + (bus - (*found)->bus) / 4;
  }

  template <typename Move>
  void copy(CopyAccount::Way& way, std::size_t bytes, Move move) {
    const auto now = [&] { return bill_.times_copies ? Timer::now() : Timer::time_point{}; };
    const auto start = now();
    move();
    way.add(bytes, std::chrono::duration<double>(now() - start).count());
    board_->check_alive();
  }

  std::optional<double> v3d_hertz(Tag tag) {
    constexpr std::uint32_t v3d_clock = 5;
    const auto rate = board_->query(tag, v3d_clock, 2);
    return rate && rate->second != 0 ? std::optional<double>(rate->second) : std::nullopt;
  }

  // Without Linux's vc4 driver, nothing may ask the firmware for more than the lowest clock.
  void add_clock(Cost& cost) {
    cost.clock_hz = v3d_hertz(Tag::measured_clock_rate);
    if (!cost.clock_hz) cost.clock_hz = v3d_hertz(Tag::clock_rate);
    const std::optional<double> most = v3d_hertz(Tag::max_clock_rate);
    if (!cost.clock_hz || !most) return;
    cost.counters.push_back({"max_clock_hz", *most, Counter::Kind::level});
    constexpr double measuring_error = 0.02;
    if (*cost.clock_hz >= *most * (1 - measuring_error)) return;
    cost.note = fmt::format(
        "the QPUs ran at {:.0f} MHz, of a possible {:.0f}; to hold them there, set force_turbo=1 "
        "and v3d_freq_min={:.0f} in config.txt",
        *cost.clock_hz / 1e6, *most / 1e6, *most / 1e6);
  }

  void add_conditions(Cost& cost) {
    constexpr std::uint32_t present_flags = 0xf;
    add_clock(cost);
    if (const auto heat = board_->query(Tag::temperature, 0, 2)) {
      cost.counters.push_back({"celsius", heat->second / 1000.0, Counter::Kind::level});
    }
    const auto flags = board_->query(Tag::throttled, 0, 1);
    if (!flags) return;
    const std::uint32_t now = flags->first & present_flags;
    // The harness then names the cause of a low clock.
    if (now != 0) cost.note.clear();
    cost.throttled = now;
    cost.counters.push_back(
        {"throttle_flags", static_cast<double>(flags->first), Counter::Kind::level});
  }

  std::shared_ptr<Board> board_;
  Launching launching_;
  std::vector<Allocation*> allocations_;
  Bill bill_;
  Ticket tickets_ = 0;
  std::map<Ticket, Runs> started_;  // and not yet waited for
};

}  // namespace

std::unique_ptr<Gpu> board_gpu(std::shared_ptr<Board> board, Launching launching) {
  return std::make_unique<BoardGpu>(std::move(board), launching);
}

}  // namespace aesbench::qpu
