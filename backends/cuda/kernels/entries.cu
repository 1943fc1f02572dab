#include "cuda/kernels/catalog.cuh"
#include "cuda/kernels/entries.hpp"

namespace aesbench::cuda {

template <typename Kernel>
__global__ void __launch_bounds__(Kernel::max_threads, 1)
    aes(const __grid_constant__ typename Kernel::Argument job) {
  extern __shared__ __align__(16) unsigned char shared[];
  const Thread thread{threadIdx.x, blockDim.x, blockIdx.x, gridDim.x, shared};
  Kernel::prepare(job, thread);
  __syncthreads();
  Kernel::run(job, thread);
}

template <typename Kernel>
struct DeviceEntry {
  static const void* address() { return reinterpret_cast<const void*>(aes<Kernel>); }
};

DEVICE std::uint64_t nanoseconds() {
  std::uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void measure_clock(double* hertz) {
  // The timer may step by a microsecond, so both ends wait for a step.
  const std::uint64_t before = nanoseconds();
  std::uint64_t began, ended;
  while ((began = nanoseconds()) == before) {
  }
  const long long first_cycle = clock64();
  while ((ended = nanoseconds()) - began < 200'000) {
  }
  *hertz = 1e9 * static_cast<double>(clock64() - first_cycle) / static_cast<double>(ended - began);
}

const void* device_kernel(const Variant& variant) { return find_kernel<DeviceEntry>(variant); }
bool compiled_with_clmad() { return TOOLKIT_HAS_CLMAD; }
const void* clock_kernel() { return reinterpret_cast<const void*>(measure_clock); }

}  // namespace aesbench::cuda
