// Deals keys to the slots of aes_burst, and keeps the bursts that are in flight.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "common/joined_bursts.hpp"
#include "common/key_copies.hpp"
#include "common/segment.hpp"
#include "fpga/bursts/commands.hpp"
#include "fpga/contexts.hpp"

namespace aesbench::fpga {
namespace {

// What to simulate for one case, before the harness extrapolates.
constexpr std::size_t exact_bytes = 8 << 20;
constexpr std::size_t exact_cbc_encryption_bytes = 2 << 20;  // a lone stream is 22 times slower
constexpr std::size_t exact_messages = 8192;
// Bursts that overlap scale less well, so a pass of that many pages is simulated whole.
constexpr std::size_t exact_overlapping_bytes = exact_messages * 4096;
// In a shorter message, the descriptors of its header and tag may bind where its text's would not.
constexpr std::size_t least_period_bytes = 64 << 10;

// With fewer CBC streams, the pipeline is partly empty.
constexpr std::size_t streams_that_fill_the_core = 22;
// So that a batch of packets fits one ring.
constexpr std::size_t most_joined_messages = 4096;

// Of CBC encryption, in a batch of so many bursts.
std::size_t busy_lanes(const Demand& demand, std::size_t bursts) {
  const std::size_t each = std::min(demand.burst, streams_that_fill_the_core);
  return std::min(each * bursts, streams_that_fill_the_core);
}

// More CBC streams side by side gain more than overlap does, until they fill the core.
std::size_t bursts_to_join(const Request& request) {
  const std::size_t half = common::half_of(request.demand.depth);
  const bool lacks_streams = request.cipher.is_serial(request.direction) &&
                             busy_lanes(request.demand, half) < streams_that_fill_the_core;
  return lacks_streams ? request.demand.depth : half;
}

class SlotBursts final : public BurstContext {
 public:
  SlotBursts(std::unique_ptr<Rtl> rtl, Module module, const Platform& platform,
             const Request& request, std::span<const Bytes> keys)
      : dma_(std::move(rtl), platform, request.demand.depth > 1),
        commands_(dma_, module, request.cipher, request.direction),
        platform_(platform),
        request_(request),
        keys_(keys) {}

  void set_up() {
    try {
      if (keys_fit()) setup_seconds_ = fill_slots().seconds;
    } catch (const Unsupported& refusal) {
      throw with_advice(refusal);
    }
  }

  // A reset clears no RAM, so zero keys are expanded over the slots.
  ~SlotBursts() override {
    keys_.wipe();
    try {
      dma_.clear();
      dma_.bus().reset_for_wipe();
      fill_slots();
    } catch (const Error&) {  // A hang or a refusal has been reported already.
    }
  }

  void submit(const Burst& burst) override {
    try {
      if (needs_reset_) start_again();
      dma_.begin_burst();
      dma_.charge_host(platform_.host_call_cycles);
      std::ranges::fill(burst.authentic, 1);
      in_flight_.push_back({burst, send_messages(burst)});
      dma_.bus().save_trace();
    } catch (...) {
      in_flight_.clear();
      dma_.clear();
      needs_reset_ = true;
      throw;
    }
  }

  bool is_ready() override { return dma_.is_ready(); }

  void wait() override {
    const Bill bill = dma_.wait();
    const auto& [burst, key_loads] = in_flight_.front();
    if (burst.cost != nullptr) *burst.cost = cost_of(bill, burst, key_loads);
    in_flight_.pop_front();
  }

  ModelClock* model_clock() override { return &dma_.clock(); }

  std::optional<Budget> budget() const override {
    const bool overlaps = request_.demand.depth > 1;
    Budget budget{.exact_bytes = overlaps ? exact_overlapping_bytes : exact_bytes,
                  .period_bytes = platform_.dma_bytes,
                  .exact_messages = exact_messages,
                  .pays_once_for_each_key = !keys_fit()};
    while (budget.period_bytes < least_period_bytes) budget.period_bytes *= 2;
    if (request_.cipher.is_serial(request_.direction)) {
      const std::size_t lanes = busy_lanes(request_.demand, bursts_to_join(request_));
      budget.exact_bytes = overlaps ? budget.exact_bytes * lanes / streams_that_fill_the_core
                                    : exact_cbc_encryption_bytes;
      budget.period_bytes = staging_bytes / cbc_lanes;
      budget.wave_messages = cbc_lanes;
    }
    return budget;
  }

 private:
  struct InFlight {
    Burst burst;
    std::size_t key_loads = 0;
  };

  bool keys_fit() const { return keys_.size() <= platform_.slots; }
  std::size_t slots_in_use() const { return std::min<std::size_t>(keys_.size(), platform_.slots); }

  // For a refusal among loads of keys. The port does not tell its cause.
  Unsupported with_advice(const Unsupported& refusal) const {
    if (slots_in_use() == 1) return refusal;
    return Unsupported(fmt::format("{}; if it has fewer than {} key slots, set fpga.slots",
                                   refusal.what(), slots_in_use()));
  }

  Bill fill_slots() {
    dma_.begin_burst();
    for (unsigned slot = 0; slot < slots_in_use(); ++slot) commands_.load_key(keys_[slot], slot);
    dma_.end_burst();
    return dma_.wait();
  }

  // After a refusal or a hang, the core goes on only after a reset.
  void start_again() {
    dma_.bus().reset();
    if (keys_fit()) fill_slots();
    needs_reset_ = false;
  }

  // Gives the count of keys that it loaded.
  std::size_t send_messages(const Burst& burst) {
    if (keys_fit()) {
      run_on_resident_keys(burst);
      return 0;
    }
    try {
      return run_loading_keys(burst);
    } catch (const Unsupported& refusal) {
      throw with_advice(refusal);
    }
  }

  // Each key's number is its slot.
  void run_on_resident_keys(const Burst& burst) {
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      const auto& [message, key] = burst.messages[i];
      add(jobs, {&message, key, &burst.authentic[i]});
    }
    run_and_clear(jobs);
    dma_.end_burst();
  }

  // A burst does not count on what the last one left in the
  // slots. It is sorted by key, and runs a set of slots at a time.
  std::size_t run_loading_keys(const Burst& burst) {
    std::vector<std::uint32_t> order(burst.messages.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return burst.messages[i].key; });
    dma_.charge_sorting(order.size());

    std::vector<Job> jobs;
    std::size_t key_loads = 0;
    std::optional<std::uint32_t> last_loaded;
    unsigned slot = 0;
    for (const std::uint32_t i : order) {
      const auto& [message, key] = burst.messages[i];
      if (key != last_loaded) {
        slot = key_loads % platform_.slots;
        if (slot == 0) run_and_clear(jobs);  // while their keys are still there
        commands_.load_key(keys_[key], slot);
        ++key_loads;
        last_loaded = key;
      }
      add(jobs, {&message, slot, &burst.authentic[i]});
    }
    run_and_clear(jobs);
    dma_.end_burst();
    return key_loads;
  }

  void add(std::vector<Job>& jobs, const Job& job) {
    jobs.push_back(job);
    if (jobs.size() == most_jobs) run_and_clear(jobs);
  }

  void run_and_clear(std::vector<Job>& jobs) {
    commands_.run(jobs);
    jobs.clear();
  }

  Cost cost_of(const Bill& bill, const Burst& burst, std::size_t key_loads) const {
    std::size_t blocks = 0;
    for (const KeyedMessage& keyed : burst.messages) {
      blocks += common::blocks_in(keyed.message.bytes);
    }
    const auto cycles = static_cast<double>(bill.core);
    Cost cost{.kernel_seconds = platform_.seconds(cycles + bill.launch),
              .cycles = bill.core,
              .clock_hz = platform_.clock_hz,
              .seconds = bill.seconds,
              .cpu_seconds = platform_.seconds(bill.host),
              .setup_seconds = setup_seconds_,
              .launch_seconds = platform_.seconds(bill.launch),
              .copy_seconds = platform_.seconds(bill.engine),
              .host_seconds = platform_.seconds(bill.host)};
    cost.counters = {{"blocks", static_cast<double>(blocks)},
                     {"stall_cycles", static_cast<double>(bill.stalls)},
                     {"key_changes", static_cast<double>(key_loads)},
                     {"descriptors", static_cast<double>(bill.descriptors)},
                     {"launches", static_cast<double>(bill.launches)}};
    return cost;
  }

  // So that the host's lists stay small.
  static constexpr std::size_t most_jobs = 1 << 16;

  Dma dma_;
  Commands commands_;
  Platform platform_;
  Request request_;
  common::KeyCopies keys_;
  std::deque<InFlight> in_flight_;  // oldest first
  bool needs_reset_ = false;
  double setup_seconds_ = 0;
};

}  // namespace

std::unique_ptr<BurstContext> make_slot_bursts(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                               const Request& request, std::span<const Bytes> keys,
                                               Module module) {
  auto bursts = std::make_unique<SlotBursts>(std::move(rtl), module, platform, request, keys);
  bursts->set_up();
  return common::join_bursts(std::move(bursts),
                             {.bursts = bursts_to_join(request),
                              .messages = most_joined_messages,
                              .call_seconds = platform.seconds(platform.host_call_cycles)});
}

}  // namespace aesbench::fpga
