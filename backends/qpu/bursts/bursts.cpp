#include "qpu/bursts/bursts.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "common/gcm.hpp"
#include "common/joined_bursts.hpp"
#include "qpu/bursts/modes.hpp"
#include "qpu/bursts/units.hpp"

namespace aesbench::qpu {
namespace {

// A longer burst runs in sections, so that the host's lists stay small.
constexpr std::size_t messages_in_a_section = 16384;

// Each holds staging memory. The QPUs work on one while the host deals with the other.
constexpr std::size_t most_running = 2;

class QpuBursts final : public BurstContext {
 public:
  QpuBursts(std::unique_ptr<Gpu> gpu, Variant variant, unsigned qpus, std::span<const Bytes> keys,
            bool overlaps)
      : gpu_(std::move(gpu)), variant_(variant) {
    setup_seconds_ = gpu_->modelled_seconds([&] {
      launcher_ = std::make_unique<Launcher>(*gpu_, variant, qpus, overlaps);
      keys_ = std::make_unique<KeyTable>(*launcher_, variant, keys);
    });
  }

  void submit(const Burst& burst) override {
    if (in_flight_.empty()) gpu_->open_account(burst.cost != nullptr);
    gpu_->note_host_work({.calls = 1});
    or_abandon([&] {
      if (in_flight_.size() >= most_running) finish(in_flight_[in_flight_.size() - most_running]);
      in_flight_.push_back({start_sections(burst), burst.cost});
    });
  }

  bool is_ready() override {
    bool has_ended = false;
    or_abandon([&] { has_ended = gpu_->has_ended(in_flight_.front().running.ticket); });
    return has_ended;
  }

  void wait() override {
    or_abandon([&] {
      finish(in_flight_.front());
      Cost* const cost = in_flight_.front().cost;
      in_flight_.pop_front();
      if (cost == nullptr) return;
      *cost = gpu_->take_cost();
      cost->setup_seconds = setup_seconds_;
    });
  }

  ModelClock* model_clock() override { return gpu_->model_clock(); }

  // A lone stream takes a whole pass for each block, so CBC encryption is slow to simulate.
  std::optional<Budget> budget() const override {
    if (!setup_seconds_) return std::nullopt;
    Budget budget{.exact_bytes = 3 * steady_burst_bytes,
                  .period_bytes = steady_burst_bytes,
                  .section_messages = messages_in_a_section};
    if (variant_.serial()) {
      budget.exact_bytes = 16 << 20;
      budget.period_bytes = stretch_bytes;
      budget.wave_messages = launcher_->qpus() * streams_in_a_job;
    }
    return budget;
  }

 private:
  struct InFlight {
    Running running;
    Cost* cost;
  };

  static void finish(InFlight& burst) { std::exchange(burst.running, {}).finish(); }

  void or_abandon(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      launcher_->abandon();
      in_flight_.clear();
      throw;
    }
  }

  Running start_sections(const Burst& burst) {
    const std::size_t count = burst.messages.size();
    Running running;
    for (std::size_t first = 0; first < count; first += messages_in_a_section) {
      running.finish();
      std::vector<const KeyedMessage*> section;
      for (std::size_t i = first; i < std::min(count, first + messages_in_a_section); ++i) {
        section.push_back(&burst.messages[i]);
      }
      // A key that serves pass after pass stays in the caches.
      std::ranges::stable_sort(section, {}, &KeyedMessage::key);
      gpu_->note_host_work({.messages = section.size()});
      running = start_section(section, burst);
    }
    return running;
  }

  Running start_section(Messages messages, const Burst& burst) {
    const Direction direction = variant_.direction;
    const auto settle = [burst, direction](const KeyedMessage& keyed, const Block& tag) {
      const bool authentic = common::settle_tag(keyed.message, tag, direction);
      burst.authentic[&keyed - burst.messages.data()] = authentic ? 1 : 0;
    };
    switch (variant_.cipher.mode) {
      case Mode::ecb:
        return start_ecb(*launcher_, *keys_, messages);
      case Mode::ctr:
        return start_ctr(*launcher_, *keys_, messages);
      case Mode::cbc:
        return variant_.serial() ? start_cbc_encryption(*launcher_, *keys_, messages)
                                 : start_cbc_decryption(*launcher_, *keys_, messages);
      case Mode::xts:
        return start_xts(*launcher_, *keys_, messages, direction);
      case Mode::gcm:
        return start_gcm(*launcher_, *keys_, messages, direction, settle);
      default:
        refuse_mode(variant_.cipher.mode);
    }
  }

  std::unique_ptr<Gpu> gpu_;
  Variant variant_;
  std::unique_ptr<Launcher> launcher_;
  std::unique_ptr<KeyTable> keys_;
  std::optional<double> setup_seconds_;
  std::deque<InFlight> in_flight_;
};

}  // namespace

std::unique_ptr<BurstContext> open_bursts(std::unique_ptr<Gpu> gpu, Variant variant, unsigned qpus,
                                          std::span<const Bytes> keys, std::size_t depth) {
  // CBC encryption takes as long for one stream as for a full chip of them.
  const common::Joining joining{
      .bursts = common::half_of(depth),
      .messages = variant.serial() ? qpus * streams_in_a_job : messages_in_a_section,
      .call_seconds =
          gpu->modelled_seconds([&] { gpu->note_host_work({.calls = 1}); }).value_or(0)};
  return common::join_bursts(
      std::make_unique<QpuBursts>(std::move(gpu), variant, qpus, keys, depth > 1), joining);
}

std::vector<std::uint8_t> run_sample_burst(std::unique_ptr<Gpu> gpu, Variant variant,
                                           unsigned qpus) {
  // Long enough for XTS to step its tweaks. For GCM it is sealed, which runs the same programs.
  constexpr std::size_t text_bytes = 528, record_bytes = text_bytes + block_bytes;
  const Mode mode = variant.cipher.mode;
  if (mode == Mode::gcm) variant.direction = Direction::encrypt;
  const std::size_t count = std::size_t{qpus} * Unit::in_a_pass;
  std::vector<std::uint8_t> records(count * record_bytes);
  for (std::size_t i = 0; i < records.size(); ++i) records[i] = i * 0x11 + i / block_bytes;
  const std::vector<std::uint8_t> source = records;

  const std::size_t key_bytes = variant.cipher.key_bytes();
  const Bytes keys[] = {Bytes(source).first(key_bytes), Bytes(source).last(key_bytes)};
  std::vector<KeyedMessage> messages(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::uint8_t* const text = &records[i * record_bytes];
    messages[i] = {{.iv = Bytes(source).subspan(i, block_bytes),
                    .additional_data = {},
                    .in = text,
                    .out = text,
                    .bytes = text_bytes,
                    .tag = {text + text_bytes, block_bytes}},
                   static_cast<std::uint32_t>(i % 3 == 0)};
  }
  std::vector<std::uint8_t> authentic(count);
  open_bursts(std::move(gpu), variant, qpus, keys, 1)->run({messages, authentic});
  return records;
}

}  // namespace aesbench::qpu
