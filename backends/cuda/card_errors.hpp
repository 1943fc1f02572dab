// Turns the CUDA runtime's errors into ours.
#pragma once

#include <cuda_runtime_api.h>

namespace aesbench::cuda {

// Throws DeviceError. Some errors stick to the process: after the first call that meets such a one,
// the others throw Unavailable, so that one case fails and `--resume` runs the rest.
void check(cudaError_t error, const char* call);

#define CHECKED(function, ...) check(function(__VA_ARGS__), #function)

// For an error while a card is opened. Throws Unavailable, with the remedy if one is known.
[[noreturn]] void refuse_card(cudaError_t error, const char* call);

}  // namespace aesbench::cuda
