#include <fmt/format.h>

#include <cstring>
#include <future>
#include <vector>

#include "qpu/board/board.hpp"

namespace aesbench::qpu {
namespace {

using Timer = std::chrono::steady_clock;

class BoardGpu final : public Gpu {
 public:
  explicit BoardGpu(std::shared_ptr<Board> board) : board_(std::move(board)) {}
  ~BoardGpu() override {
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

  // The mapping may be device memory, where only aligned word accesses are safe.
  void write(BusAddress to, Bytes from) override {
    copy(to, from.size(), [&](volatile std::uint32_t* word, std::size_t offset, std::size_t bytes) {
      std::uint32_t value = 0;
      std::memcpy(&value, &from[offset], bytes);
      *word = value;
    });
  }

  void read(BusAddress from, std::span<std::uint8_t> to) override {
    copy(from, to.size(),
         [&](const volatile std::uint32_t* word, std::size_t offset, std::size_t bytes) {
           const std::uint32_t value = *word;
           std::memcpy(&to[offset], &value, bytes);
         });
  }

  // The mailbox call blocks, so overlapping takes a second thread.
  void launch(std::span<const Job> jobs, const std::function<void()>& meanwhile) override {
    auto running = std::async(meanwhile ? std::launch::async : std::launch::deferred,
                              [&] { return board_->execute(jobs); });
    if (meanwhile) meanwhile();
    const Board::Run run = running.get();
    ++bill_.launches;
    bill_.kernel_seconds += run.seconds;
    if (!run.counters) return;
    bill_.counted = true;
    for (const CounterInfo& counter : counter_list) {
      bill_.counters.*counter.member += (*run.counters).*counter.member;
    }
  }

  Cost measure(const std::function<void()>& message) override {
    bill_ = {};
    message();
    Cost cost{.kernel_seconds = bill_.kernel_seconds,
              .counters = {{"launches", bill_.launches}, {"copy_seconds", bill_.copy_seconds}}};
    for (const CounterInfo& counter : counter_list) {
      if (!bill_.counted || !counter.source) continue;
      cost.counters.push_back({counter.name, static_cast<double>(bill_.counters.*counter.member)});
    }
    add_conditions(cost);
    return cost;
  }

 private:
  struct Bill {
    double launches = 0, kernel_seconds = 0, copy_seconds = 0;
    Counters counters;
    bool counted = false;
  };

  template <typename Move>
  void copy(BusAddress bus, std::size_t bytes, Move move) {
    const auto found = std::ranges::find_if(allocations_, [&](const Allocation* allocation) {
      return bus >= allocation->bus && bus - allocation->bus + bytes <= allocation->bytes;
    });
    if (found == allocations_.end()) throw DeviceError("a copy would leave the GPU's memory");
    volatile std::uint32_t* word = (*found)->words + (bus - (*found)->bus) / 4;
    const auto start = Timer::now();
    std::size_t offset = 0;
    for (; offset + 4 <= bytes; offset += 4) move(word++, offset, 4);
    if (offset < bytes) move(word, offset, bytes - offset);
    bill_.copy_seconds += std::chrono::duration<double>(Timer::now() - start).count();
    board_->check_alive();
  }

  void add_conditions(Cost& cost) {
    constexpr std::uint32_t v3d_clock = 5, present_flags = 0xf;
    for (const Tag tag : {Tag::measured_clock_rate, Tag::clock_rate}) {
      const auto rate = cost.clock_hz ? std::nullopt : board_->query(tag, v3d_clock, 2);
      if (rate && rate->second != 0) cost.clock_hz = rate->second;
    }
    if (const auto heat = board_->query(Tag::temperature, 0, 2)) {
      cost.counters.push_back({"celsius", heat->second / 1000.0, Counter::Kind::level});
    }
    const auto flags = board_->query(Tag::throttled, 0, 1);
    if (!flags) return;
    const std::uint32_t now = flags->first & present_flags;
    cost.counters.push_back({"throttled", static_cast<double>(now), Counter::Kind::level});
    cost.counters.push_back(
        {"throttle_flags", static_cast<double>(flags->first), Counter::Kind::level});
    if (now != 0) {
      cost.note = fmt::format(
          "the board was throttled (flags {:#x}): check its power supply and "
          "cooling",
          flags->first);
    }
  }

  std::shared_ptr<Board> board_;
  std::vector<Allocation*> allocations_;
  Bill bill_;
};

}  // namespace

std::unique_ptr<Gpu> board_gpu(std::shared_ptr<Board> board) {
  return std::make_unique<BoardGpu>(std::move(board));
}

}  // namespace aesbench::qpu
