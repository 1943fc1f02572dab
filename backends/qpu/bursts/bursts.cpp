#include "qpu/bursts/bursts.hpp"

#include <algorithm>

#include "common/gcm.hpp"
#include "qpu/bursts/modes.hpp"
#include "qpu/bursts/units.hpp"

namespace aesbench::qpu {
namespace {

// A longer burst runs in sections, so that the host's lists stay small.
constexpr std::size_t messages_in_a_section = 16384;

class QpuBursts final : public BurstContext {
 public:
  QpuBursts(std::unique_ptr<Gpu> gpu, Variant variant, unsigned qpus, std::span<const Bytes> keys)
      : gpu_(std::move(gpu)), variant_(variant) {
    setup_seconds_ = gpu_->modelled_seconds([&] {
      launcher_ = std::make_unique<Launcher>(*gpu_, variant, qpus);
      keys_ = std::make_unique<KeyTable>(*launcher_, variant, keys);
    });
  }

  void submit(const Burst& burst) override {
    if (burst.cost == nullptr) return run_sections(burst);
    *burst.cost = gpu_->measure([&] { run_sections(burst); });
    burst.cost->setup_seconds = setup_seconds_;
  }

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
  void run_sections(const Burst& burst) {
    const std::size_t count = burst.messages.size();
    for (std::size_t first = 0; first < count; first += messages_in_a_section) {
      std::vector<const KeyedMessage*> section;
      for (std::size_t i = first; i < std::min(count, first + messages_in_a_section); ++i) {
        section.push_back(&burst.messages[i]);
      }
      // A key that serves pass after pass stays in the caches.
      std::ranges::stable_sort(section, {}, &KeyedMessage::key);
      gpu_->note_host_work({.messages = section.size()});
      run_section(section, burst);
    }
  }

  void run_section(Messages messages, const Burst& burst) {
    switch (variant_.cipher.mode) {
      case Mode::ecb:
        return run_ecb(*launcher_, *keys_, messages);
      case Mode::ctr:
        return run_ctr(*launcher_, *keys_, messages);
      case Mode::cbc:
        return (variant_.serial() ? encrypt_cbc : decrypt_cbc)(*launcher_, *keys_, messages);
      case Mode::xts:
        return run_xts(*launcher_, *keys_, messages, variant_.direction);
      case Mode::gcm:
        return settle(messages, run_gcm(*launcher_, *keys_, messages, variant_.direction), burst);
      default:
        refuse_mode(variant_.cipher.mode);
    }
  }

  void settle(Messages messages, std::span<const Block> tags, const Burst& burst) const {
    for (std::size_t i = 0; i < messages.size(); ++i) {
      const bool authentic = common::settle_tag(messages[i]->message, tags[i], variant_.direction);
      burst.authentic[messages[i] - burst.messages.data()] = authentic ? 1 : 0;
    }
  }

  std::unique_ptr<Gpu> gpu_;
  Variant variant_;
  std::unique_ptr<Launcher> launcher_;
  std::unique_ptr<KeyTable> keys_;
  std::optional<double> setup_seconds_;
};

}  // namespace

std::unique_ptr<BurstContext> open_bursts(std::unique_ptr<Gpu> gpu, Variant variant, unsigned qpus,
                                          std::span<const Bytes> keys) {
  return std::make_unique<QpuBursts>(std::move(gpu), variant, qpus, keys);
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
  open_bursts(std::move(gpu), variant, qpus, keys)->run({messages, authentic});
  return records;
}

}  // namespace aesbench::qpu
