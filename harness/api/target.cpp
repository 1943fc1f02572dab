#include "aesbench/target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/sign_of_life.hpp"
#include "api/selection.hpp"

namespace aesbench {
namespace {

void check_key(Cipher cipher, Bytes key) {
  if (key.size() != cipher.key_bytes()) {
    throw InputError(fmt::format("the key has {} bytes; {} needs {} ({} hex digits)", key.size(),
                                 to_string(cipher), cipher.key_bytes(), 2 * cipher.key_bytes()));
  }
}

}  // namespace

std::string Target::name() const {
  return backend->info().name + (kernel.empty() ? "" : ":" + kernel);
}

Device Target::probe() const {
  Device device = backend->probe(kernel, settings);
  if (device.kernel.empty()) device.kernel = kernel;
  if (!device.kind) device.kind = backend->capabilities().device_kind;
  return device;
}

const Kernel& Target::kernel_info() const {
  for (const Kernel& known : backend->info().kernels) {
    if (known.name == kernel) return known;
  }
  probe();
  throw InputError(fmt::format("{} has no kernel '{}'", backend->info().name, kernel));
}

Request Target::request(Cipher cipher, Direction direction) const {
  if (named_users_code(backend->info(), settings) != loaded_from) {
    throw InputError(name() + " has not loaded the code that it names; call find_target() for it");
  }
  if (!kernel_info().supports(cipher, direction)) {
    const bool is_program = runs_users_code() && backend->info().users_code->is_program;
    throw Unsupported(fmt::format("{} cannot {} {}; `aesbench list {}` shows what it does",
                                  is_program ? "a program of your own" : name(),
                                  to_string(direction), to_string(cipher), backend_name()));
  }
  if (const std::string cause = backend->why_lacking(cipher, settings); !cause.empty()) {
    throw Unsupported(cause);
  }
  return {kernel, cipher, direction, settings};
}

std::unique_ptr<BurstContext> Target::open(Cipher cipher, Direction direction,
                                           std::span<const Bytes> keys, Demand demand) const {
  if (keys.empty() || keys.size() > max_keys) {
    throw InputError(fmt::format("there are {} keys; give 1 to {}", keys.size(), max_keys));
  }
  for (const Bytes key : keys) check_key(cipher, key);
  give_sign_of_life();
  Request wanted = request(cipher, direction);
  wanted.demand = demand;
  return backend->open_bursts(wanted, keys);
}

Target find_target(const Backends& backends, std::string_view name,
                   const std::vector<std::string>& settings) {
  const auto targets =
      select_targets(backends, {std::string(name)}, parse_assignments(backends, settings));
  if (targets.size() != 1) {
    throw InputError(fmt::format(
        "'{}' and its settings name {} kernels; name one, with one value for each setting", name,
        targets.size()));
  }
  return targets[0].target;
}

}  // namespace aesbench
