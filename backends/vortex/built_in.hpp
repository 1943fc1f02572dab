// Our kernels' programs, each as built for an instruction set.
#pragma once

#include <memory>

#include "aesbench/backend.hpp"
#include "vortex/isa/program.hpp"

namespace aesbench::vortex {

// One message of ECB, CBC or CTR, by the convention of kernels/abi.h.
std::shared_ptr<const Program> built_in_program(const std::string& kernel, Isa isa);

// Bursts of any mode, by that of kernels/burst_abi.h.
struct BurstKernel {
  std::shared_ptr<const Program> program;
  std::size_t lanes = 1;  // blocks in a thread's pass
};

bool has_burst_kernel(const std::string& kernel);
BurstKernel built_in_burst_kernel(const std::string& kernel, Isa isa);

// Whether a function of these programs is for another mode, direction or key size.
bool serves_another_case(std::string_view function, const Request& request);

}  // namespace aesbench::vortex
