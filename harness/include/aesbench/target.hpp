#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "aesbench/burst.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

// One kernel of one backend, with settings. It points into a list that must outlive it.
struct Target {
  const Backend* backend = nullptr;
  std::string kernel;
  Settings settings;
  // For a user's code: the owner of `backend`, and the settings that named what it loaded.
  std::shared_ptr<const Backend> loaded = {};
  std::string loaded_from = {};

  // "BACKEND:KERNEL"
  std::string name() const;

  const std::string& backend_name() const { return backend->info().name; }
  bool runs_users_code() const { return loaded != nullptr; }

  // Throws Unavailable with the reason.
  Device probe() const;

  // Throws Unsupported unless the kernel does this case.
  Request request(Cipher cipher, Direction direction) const;

  // Checks the case and the keys' lengths, then opens a context.
  std::unique_ptr<BurstContext> open(Cipher cipher, Direction direction,
                                     std::span<const Bytes> keys, Demand demand = {}) const;

  // Throws Unavailable for a backend that the build left out.
  const Kernel& kernel_info() const;
};

// `name` is "BACKEND" or "BACKEND:KERNEL"; each setting is "BACKEND.NAME=VALUE".
// Throws InputError unless that names exactly one target.
Target find_target(const Backends& backends, std::string_view name,
                   const std::vector<std::string>& settings = {});

// Every backend that comes with aesbench.
Backends builtin_backends();

}  // namespace aesbench
#pragma GCC visibility pop
