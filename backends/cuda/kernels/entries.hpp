// What nvcc compiles, as cudaLaunchKernel takes it.
#pragma once

#include "cuda/kernels/job.hpp"

namespace aesbench::cuda {

// Its one argument is a Job, or for Design::burst a BurstJob.
const void* device_kernel(const Variant& variant);

// If so, the code for sm_80 and later has it.
bool compiled_with_clmad();

// Its one argument is a double*, which receives the SM's present clock in Hz.
const void* clock_kernel();

}  // namespace aesbench::cuda
