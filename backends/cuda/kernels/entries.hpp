// What nvcc compiles, as cudaLaunchKernel takes it.
#pragma once

#include "cuda/kernels/job.hpp"

namespace aesbench::cuda {

// Its one argument is a Job.
const void* device_kernel(const Variant& variant);

// Its one argument is a double*, which receives the SM's present clock in Hz.
const void* clock_kernel();

}  // namespace aesbench::cuda
