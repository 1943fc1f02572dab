#include "measure/setup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "system/process.hpp"

namespace aesbench {
namespace {

std::size_t size_setting(const Case& what, const char* name) {
  return static_cast<std::size_t>(what.series->message.integer(name));
}

// A plain size is one message; or for a disk, its data units, of which the last takes a tail that
// is shorter than a block.
std::size_t messages_of_plain_size(const Case& what) {
  if (!what.cipher.info().for_disks) return 1;
  return (what.load->bytes - block_bytes) / size_setting(what, "xts_unit") + 1;
}

void add_plain_size(PassShape& shape, const Case& what) {
  const std::size_t unit_bytes = size_setting(what, "xts_unit");
  shape.is_plain_size = true;
  shape.burst = messages_of_plain_size(what);
  shape.messages.assign(shape.burst, {unit_bytes});
  shape.messages.back().bytes = what.load->bytes - (shape.burst - 1) * unit_bytes;
  if (what.cipher.info().for_disks) shape.sector_step = 1;
}

void give_each_flow_its_key(PassShape& shape, const std::vector<std::uint32_t>& flows) {
  for (std::size_t i = 0; i < shape.messages.size(); ++i) {
    shape.messages[i].key = flows[i % flows.size()];
  }
}

Demand demand_of(const Case& what) {
  const Load& load = *what.load;
  const std::size_t messages = load.is_plain() ? messages_of_plain_size(what) : load.messages;
  std::size_t burst = messages;
  if (!load.is_plain()) burst = what.series->rekeys() ? 1 : std::min(load.burst, load.messages);
  return {burst, what.series->depth, static_cast<std::size_t>(load.bytes / messages)};
}

}  // namespace

PassShape pass_shape(const Case& what, std::uint64_t seed) {
  const Load& load = *what.load;
  PassShape shape{.cipher = what.cipher,
                  .direction = what.direction,
                  .seed = seed,
                  .keys = static_cast<std::size_t>(load.keys),
                  .burst = static_cast<std::size_t>(load.burst),
                  .short_tweaks = what.cipher.info().for_disks,
                  .nonce_bytes = what.series->nonce_bytes(),
                  .aad_bytes = size_setting(what, "gcm_aad"),
                  .tag_bytes = what.series->tag_bytes(),
                  .in_place = what.series->in_place()};
  if (load.is_plain()) {
    add_plain_size(shape, what);
  } else {
    shape.messages = deal_messages(*load.workload, load.messages, shape.keys, seed);
    shape.sector_step = load.workload->sector_step;
    if (load.keyed_by_flow) give_each_flow_its_key(shape, load.workload->flows);
    if (load.workload->is_disk_trace()) {
      shape.burst_starts = starts_of_requests(*load.workload, load.messages, load.burst);
    }
    if (!what.series->message.given().contains("gcm_aad"))
      shape.aad_bytes = load.workload->aad_bytes;
  }
  for (MessageShape& message : shape.messages)
    message.bytes = run_bytes(what.cipher, message.bytes);
  return shape;
}

Feed open_feed(const Case& what, const SeededKeys& keys) {
  const bool rekeys = what.series->rekeys();
  const std::vector<Bytes> opened = rekeys ? std::vector{keys[0]} : keys.all();
  return Feed(what.target().open(what.cipher, what.direction, opened, demand_of(what)),
              what.series->depth, rekeys);
}

double offered_pass_seconds(const Case& what) {
  return static_cast<double>(what.load->messages) * what.series->threads /
         what.load->offered_messages_per_second().value_or(0);
}

Arrivals arrivals_of(const Case& what, std::uint64_t seed) {
  const Load& load = *what.load;
  const ArrivalPattern pattern = load.offer.value_or(Offer{}).pattern;
  return {gaps_of_pass(*load.workload, load.messages, pattern, offered_pass_seconds(what)),
          pattern == ArrivalPattern::poisson, seed};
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
    Feed feed = open_feed(what, keys);
    {
      // A backend may allocate for a key only when it first uses it.
      Pass pass = block_under_each_key(what, keys);
      feed.prepare(pass);
      feed.run(pass, 1);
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
