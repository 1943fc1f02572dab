// The host's side of a kernel: it cuts a message into chunks, and lays each out with its uniforms.
// It is the same code on a board and on the model.
#pragma once

#include <memory>

#include "aesbench/burst.hpp"
#include "qpu/design.hpp"
#include "qpu/isa/assembly.hpp"

namespace aesbench::qpu {

struct Workload {
  const Design* design;
  Variant variant;
  Code code;
  unsigned qpus;
  bool is_users = false;  // the code is not the design's own
  // For one job in one launch. A message that needs more is unsupported.
  std::size_t most_passes = SIZE_MAX;

  std::size_t pass_bytes() const { return variant.serial() ? block_bytes : design->pass_bytes; }
  unsigned most_jobs() const { return variant.serial() ? 1 : qpus; }
};

// With `guarded`, the memory round the output is checked after every launch.
std::unique_ptr<BurstContext> open_context(std::unique_ptr<Gpu> gpu, const Workload& workload,
                                           std::span<const Bytes> keys, bool guarded = false);

}  // namespace aesbench::qpu
