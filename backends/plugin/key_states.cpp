#include "plugin/key_states.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/wipe.hpp"

namespace aesbench::plugin {
namespace {

// Room after the last state, so that too small a `state_bytes` is found before it does harm.
constexpr std::size_t guard_bytes = 1024;
constexpr std::uint8_t guard_value = 0xa5;

}  // namespace

KeyStates::KeyStates(const Library& library, const Request& request, std::span<const Bytes> keys)
    : library_(library),
      mode_(mode_flag(request.cipher.mode)),
      decrypt_(request.direction == Direction::decrypt ? 1 : 0),
      checks_tags_(request.cipher.checks_tags(request.direction)),
      lines_of_a_state_(
          std::max<std::size_t>(library.calls.state_bytes + sizeof(Line) - 1, sizeof(Line)) /
          sizeof(Line)),
      lines_(keys.size() * lines_of_a_state_ + guard_bytes / sizeof(Line)) {
  try {
    add_guarded_key(keys[0]);
    for (const Bytes key : keys.subspan(1)) add_key(key);
  } catch (...) {
    erase();
    throw;
  }
}

KeyStates::~KeyStates() { erase(); }

void KeyStates::replace_key(Bytes key) {
  clear_keys();
  add_key(key);
}

void KeyStates::add_key(Bytes key) {
  const aesbench_key translated = {mode_, decrypt_, key.data(), key.size()};
  library_.require_ok("set_key", library_.calls.set_key(state(keys_set_), &translated));
  ++keys_set_;
}

void KeyStates::add_guarded_key(Bytes key) {
  const std::size_t state_bytes = library_.calls.state_bytes;
  const std::span guard(static_cast<std::uint8_t*>(state(0)) + state_bytes, guard_bytes);
  std::ranges::fill(guard, guard_value);
  add_key(key);
  if (std::ranges::any_of(guard, [](std::uint8_t byte) { return byte != guard_value; })) {
    throw DeviceError(fmt::format("`set_key` of the plug-in {} wrote past its {} `state_bytes`",
                                  library_.kernel.name, state_bytes));
  }
  std::ranges::fill(guard, 0);
}

void KeyStates::clear_keys() {
  if (library_.calls.clear_key != nullptr) {
    for (std::size_t key = 0; key < keys_set_; ++key) library_.calls.clear_key(state(key));
  }
  keys_set_ = 0;
}

void KeyStates::erase() {
  clear_keys();
  common::wipe(lines_.data(), lines_.size() * sizeof(Line));
}

Cost KeyStates::last_cost(std::size_t key) {
  if (library_.calls.last_cost == nullptr) return {};
  aesbench_cost told = {};
  library_.calls.last_cost(state(key), &told);
  for (const double figure :
       {told.kernel_seconds, told.launch_seconds, told.copy_seconds, told.clock_hz}) {
    if (figure >= 0 && std::isfinite(figure)) continue;
    throw DeviceError(fmt::format(
        "`last_cost` of the plug-in {} gave {}, but each figure must be finite and at least 0",
        library_.kernel.name, figure));
  }
  Cost cost;
  if (told.kernel_seconds > 0) cost.kernel_seconds = told.kernel_seconds;
  if (told.launch_seconds > 0) cost.launch_seconds = told.launch_seconds;
  if (told.copy_seconds > 0) cost.copy_seconds = told.copy_seconds;
  if (told.cycles > 0) cost.cycles = told.cycles;
  if (told.clock_hz > 0) cost.clock_hz = told.clock_hz;
  return cost;
}

}  // namespace aesbench::plugin
