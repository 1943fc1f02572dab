// The host's side of a kernel: staging buffers, uniforms and the order of copies and launches.
// It is the same code on a board and on the model.
#pragma once

#include <memory>

#include "qpu/design.hpp"
#include "qpu/isa/assembly.hpp"

namespace aesbench::qpu {

struct Workload {
  const Design* design;
  Variant variant;
  Code code;
  unsigned qpus;

  std::size_t pass_bytes() const { return variant.serial() ? block_bytes : design->pass_bytes; }
  unsigned most_jobs() const { return variant.serial() ? 1 : qpus; }
};

// With `guarded`, the memory round the output is checked after every launch.
std::unique_ptr<Context> open_context(std::unique_ptr<Gpu> gpu, const Workload& workload, Bytes key,
                                      bool guarded = false);

}  // namespace aesbench::qpu
