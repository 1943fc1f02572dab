// Deals keys to the slots of aes_burst, and prices each burst.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/segment.hpp"
#include "fpga/bursts/commands.hpp"
#include "fpga/contexts.hpp"
#include "fpga/key_copies.hpp"

namespace aesbench::fpga {
namespace {

// What to simulate for one case, before the harness extrapolates.
constexpr std::size_t exact_bytes = 8 << 20;
constexpr std::size_t exact_cbc_encryption_bytes = 2 << 20;  // a lone stream is 22 times slower
constexpr std::size_t exact_messages = 8192;
// In a shorter message, the descriptors of its header and tag may bind where its text's would not.
constexpr std::size_t least_period_bytes = 64 << 10;

class SlotBursts final : public BurstContext {
 public:
  SlotBursts(std::unique_ptr<Rtl> rtl, const Platform& platform, const Request& request,
             std::span<const Bytes> keys)
      : dma_(std::move(rtl), platform),
        commands_(dma_, request.cipher, request.direction),
        platform_(platform),
        cipher_(request.cipher),
        direction_(request.direction),
        keys_(keys) {}

  void set_up() {
    try {
      if (keys_fit()) fill_slots();
    } catch (const Unsupported& refusal) {
      throw with_advice(refusal);
    }
    setup_seconds_ = platform_.seconds(total_of(dma_.take_bill()));
  }

  // A reset clears no RAM, so zero keys are expanded over the slots.
  ~SlotBursts() override {
    keys_.wipe();
    try {
      commands_.clear();
      dma_.bus().reset_for_wipe();
      fill_slots();
    } catch (const Error&) {  // A hang or a refusal has been reported already.
    }
  }

  void submit(const Burst& burst) override {
    if (left_unfinished_) start_again();
    std::ranges::fill(burst.authentic, 1);
    left_unfinished_ = true;
    std::size_t key_loads = 0;
    if (keys_fit()) {
      run_on_resident_keys(burst);
    } else {
      try {
        key_loads = run_loading_keys(burst);
      } catch (const Unsupported& refusal) {
        throw with_advice(refusal);
      }
    }
    left_unfinished_ = false;
    dma_.bus().save_trace();
    const Bill bill = dma_.take_bill();
    if (burst.cost != nullptr) *burst.cost = cost_of(bill, burst, key_loads);
  }

  std::optional<Budget> budget() const override {
    Budget budget{.exact_bytes = exact_bytes,
                  .period_bytes = platform_.dma_bytes,
                  .exact_messages = exact_messages,
                  .pays_once_for_each_key = !keys_fit()};
    while (budget.period_bytes < least_period_bytes) budget.period_bytes *= 2;
    if (cipher_.is_serial(direction_)) {
      budget.exact_bytes = exact_cbc_encryption_bytes;
      budget.period_bytes = staging_bytes / cbc_lanes;
      budget.wave_messages = cbc_lanes;
    }
    return budget;
  }

 private:
  bool keys_fit() const { return keys_.size() <= platform_.slots; }
  std::size_t slots_in_use() const { return std::min<std::size_t>(keys_.size(), platform_.slots); }

  // For a refusal among loads of keys. The port does not tell its cause.
  Unsupported with_advice(const Unsupported& refusal) const {
    if (slots_in_use() == 1) return refusal;
    return Unsupported(fmt::format("{}; if it has fewer than {} key slots, set fpga.slots",
                                   refusal.what(), slots_in_use()));
  }

  void fill_slots() {
    for (unsigned slot = 0; slot < slots_in_use(); ++slot) commands_.load_key(keys_[slot], slot);
    dma_.run();
  }

  // After a refusal or a hang, the rings still point into that burst's memory, and the core goes on
  // only after a reset.
  void start_again() {
    commands_.clear();
    dma_.bus().reset();
    if (keys_fit()) fill_slots();
    dma_.take_bill();
  }

  // Each key's number is its slot.
  void run_on_resident_keys(const Burst& burst) {
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      const auto& [message, key] = burst.messages[i];
      add(jobs, {&message, key, &burst.authentic[i]});
    }
    run_and_clear(jobs);
    dma_.run();
  }

  // Gives the count of keys that it loaded. A burst does not count on what the last one left in the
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
    dma_.run();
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

  static double total_of(const Bill& bill) {
    return static_cast<double>(bill.core) + bill.launch + bill.engine + bill.host;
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
              .seconds = platform_.seconds(total_of(bill)),
              .cpu_seconds = platform_.seconds(bill.launch + bill.host),
              .setup_seconds = setup_seconds_,
              .launch_seconds = platform_.seconds(bill.launch),
              .copy_seconds = platform_.seconds(bill.engine + bill.host)};
    cost.counters = {{"blocks", static_cast<double>(blocks)},
                     {"stall_cycles", static_cast<double>(bill.stalls)},
                     {"key_changes", static_cast<double>(key_loads)},
                     {"descriptors", static_cast<double>(bill.descriptors)}};
    return cost;
  }

  // So that the host's lists stay small.
  static constexpr std::size_t most_jobs = 1 << 16;

  Dma dma_;
  Commands commands_;
  Platform platform_;
  Cipher cipher_;
  Direction direction_;
  KeyCopies keys_;
  bool left_unfinished_ = false;
  double setup_seconds_ = 0;
};

}  // namespace

std::unique_ptr<BurstContext> make_slot_bursts(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                               const Request& request,
                                               std::span<const Bytes> keys) {
  auto bursts = std::make_unique<SlotBursts>(std::move(rtl), platform, request, keys);
  bursts->set_up();
  return bursts;
}

}  // namespace aesbench::fpga
