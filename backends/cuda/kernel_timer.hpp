#pragma once

#include <span>

#include "cuda/runtime.hpp"

namespace aesbench::cuda {

// Times a launch on its own, as nvbench does a cold one, and tells under which conditions.
class KernelTimer {
 public:
  explicit KernelTimer(const Runtime& runtime) : runtime_(runtime) {}

  // `output` is the device memory that the launch writes, or adds to.
  double seconds(Stream& stream, const Launch& launch, const Argument& job,
                 std::span<std::uint8_t> output);

  // To a cost that has its kernel_seconds.
  void describe(Cost& cost, std::size_t bytes) const;

 private:
  const Runtime& runtime_;
  std::shared_ptr<std::uint8_t[]> cache_filler_;
  std::optional<Telemetry> telemetry_;
};

}  // namespace aesbench::cuda
