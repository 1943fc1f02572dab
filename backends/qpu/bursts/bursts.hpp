// Bursts on `fixsliced`, and its GCM and XTS. It is the same code on a board and on the model.
#pragma once

#include <memory>

#include "aesbench/burst.hpp"
#include "qpu/design.hpp"

namespace aesbench::qpu {

std::unique_ptr<BurstContext> open_bursts(std::unique_ptr<Gpu> gpu, Variant variant, unsigned qpus,
                                          std::span<const Bytes> keys, std::size_t depth);

// The output and tags of a fixed burst, which runs every program of the variant on every QPU.
std::vector<std::uint8_t> run_sample_burst(std::unique_ptr<Gpu> gpu, Variant variant,
                                           unsigned qpus);

}  // namespace aesbench::qpu
