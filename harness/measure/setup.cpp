#include "measure/setup.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>

namespace aesbench {
namespace {

// A device may share one launch among the data units of a plain size; a CPU has none to share.
bool sends_units_as_burst(const Case& what) {
  return what.load->is_plain() && what.cipher.mode == Mode::xts &&
         !what.capabilities().runs_in_caller && !what.capabilities().shares_buffers &&
         !what.series->rekeys();
}

// Whether the backend gets bursts, as against calls on one message.
bool takes_bursts(const Case& what) { return !what.load->is_plain() || sends_units_as_burst(what); }

void cut_into_units(PassShape& shape, std::size_t unit_bytes) {
  std::size_t left = shape.messages[0].bytes;
  for (shape.messages.clear(); left > 0; left -= shape.messages.back().bytes) {
    shape.messages.push_back({next_unit_bytes(left, unit_bytes)});
  }
  shape.burst = shape.messages.size();
  shape.sector_step = 1;
}

std::uint64_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return std::uint64_t{heap.uordblks} + heap.hblkhd;
}

}  // namespace

PassShape pass_shape(const Case& what, std::uint64_t seed) {
  const Settings& settings = what.series->message;
  const auto size = [&](const char* name) {
    return static_cast<std::size_t>(settings.integer(name));
  };
  const Load& load = *what.load;
  PassShape shape{.cipher = what.cipher,
                  .direction = what.direction,
                  .seed = seed,
                  .keys = static_cast<std::size_t>(load.keys),
                  .burst = static_cast<std::size_t>(load.burst),
                  .gcm_iv_bytes = size("gcm_iv"),
                  .gcm_aad_bytes = size("gcm_aad"),
                  .in_place = what.series->in_place()};
  if (load.is_plain()) {
    shape.messages = {{static_cast<std::size_t>(load.bytes)}};
    if (sends_units_as_burst(what)) {
      cut_into_units(shape, size("xts_unit"));
    } else if (what.cipher.mode == Mode::xts) {
      shape.xts_unit = size("xts_unit");
    }
  } else {
    shape.messages = deal_messages(*load.workload, load.messages, shape.keys, seed);
    shape.sector_step = load.workload->sector_step;
    if (!settings.given().contains("gcm_aad")) shape.gcm_aad_bytes = load.workload->gcm_aad_bytes;
  }
  for (MessageShape& message : shape.messages)
    message.bytes = run_bytes(what.cipher, message.bytes);
  return shape;
}

std::unique_ptr<Feed> open_feed(const Case& what, const SeededKeys& keys) {
  const bool rekeys = what.series->rekeys();
  if (takes_bursts(what) && !rekeys) {
    return burst_feed(what.target().open_bursts(what.cipher, what.direction, keys.all()));
  }
  auto context = what.target().open(what.cipher, what.direction, keys[0]);
  if (!takes_bursts(what)) return message_feed(std::move(context), rekeys);
  return burst_feed(rekeying_bursts(std::move(context), what.cipher, keys));
}

Pass block_under_each_key(const Case& what, const SeededKeys& keys) {
  PassShape shape{.cipher = what.cipher,
                  .direction = what.direction,
                  .keys = keys.count(),
                  .burst = static_cast<std::size_t>(what.load->burst)};
  for (std::uint32_t key = 0; key < keys.count(); ++key)
    shape.messages.push_back({block_bytes, key});
  return {std::move(shape), keys, reference_for(what.target().backend->info()), {}};
}

void check_keys_fit(const Case& what, std::uint64_t memory_bytes) {
  constexpr std::size_t few_keys = 32;
  constexpr std::size_t many_keys = 16384;
  const Load& load = *what.load;
  const unsigned threads = what.series->threads;
  if (load.is_plain() || threads * load.keys <= 8 * few_keys || what.series->rekeys()) return;

  const auto heap_with = [&](std::size_t count) {
    const SeededKeys keys(what.cipher, 0, count);
    const auto feed = open_feed(what, keys);
    {
      // A backend may allocate for a key only when it first uses it.
      Pass pass = block_under_each_key(what, keys);
      feed->prepare(pass);
      feed->run(pass, 1);
    }
    return heap_in_use();
  };
  // The difference leaves out what a backend needs whatever its keys.
  const std::uint64_t with_few = heap_with(few_keys);
  const auto bytes_of_a_key = [&](std::size_t count) {
    return (std::max(with_few, heap_with(count)) - with_few) / (count - few_keys);
  };
  const std::uint64_t taken = with_few + threads * load.pass_memory(0);
  const std::uint64_t left = memory_bytes - std::min(taken, memory_bytes);
  const std::uint64_t all_keys = threads * load.keys;
  std::uint64_t key_bytes = bytes_of_a_key(2 * few_keys);
  if (all_keys * key_bytes <= left) return;

  // A backend may keep less for each key when it has many, so a refusal needs a larger trial.
  const auto safe_keys = std::min<std::uint64_t>({many_keys, load.keys, left / 2 / key_bytes});
  if (safe_keys > 2 * few_keys) key_bytes = bytes_of_a_key(safe_keys);
  const std::uint64_t needed = all_keys * key_bytes;
  if (needed <= left) return;
  throw Unavailable(
      fmt::format("its {} keys need {} MiB, and this machine has {} MiB left for them; use fewer "
                  "keys, or fewer backends in one run",
                  load.keys, needed >> 20, left >> 20));
}

}  // namespace aesbench
