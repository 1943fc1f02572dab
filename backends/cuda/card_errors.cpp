#include "cuda/card_errors.hpp"

#include <fmt/format.h>

#include <atomic>

#include "aesbench/error.hpp"

namespace aesbench::cuda {
namespace {

// Asked of the runtime, since each release adds to the list of such errors.
bool sticks(cudaError_t error) {
  cudaGetLastError();
  return cudaDeviceSynchronize() == error;
}

std::string remedy(cudaError_t error) {
  switch (error) {
    case cudaErrorNoDevice:
      return "no NVIDIA card was found; check CUDA_VISIBLE_DEVICES";
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorCallRequiresNewerDriver:
      return fmt::format(
          "NVIDIA's driver is missing or too old; install one for CUDA {} or later, or build with "
          "an older toolkit",
          CUDART_VERSION / 1000);
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return "the driver's library does not match its kernel module; reboot after an upgrade";
    case cudaErrorSystemNotReady:
      return "NVIDIA's driver is not ready; start the driver's daemons, such as "
             "nvidia-fabricmanager";
    case cudaErrorDevicesUnavailable:
      return "another process has the card to itself; pick another with cuda.device";
    case cudaErrorMemoryAllocation:
      return "the card's memory is full; pick another with cuda.device";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorInvalidPtx:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
      return "this build has no machine code for the card, and the driver cannot compile its PTX; "
             "add the card to AESBENCH_CUDA_ARCHITECTURES, or update the driver";
    default:
      return cudaGetErrorString(error);
  }
}

}  // namespace

void check(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  static std::atomic<cudaError_t> stuck = cudaSuccess;
  if (sticks(error) && stuck.exchange(error) == error) {
    throw Unavailable(
        fmt::format("an earlier case ended with {}, after which this process cannot use the card; "
                    "run again with --resume, which keeps the finished rows",
                    cudaGetErrorName(error)));
  }
  const char* hint = error == cudaErrorLaunchTimeout
                         ? "; a display's watchdog ended the launch, so use a card without one"
                         : "";
  throw DeviceError(
      fmt::format("{}: {} ({}){}", call, cudaGetErrorName(error), cudaGetErrorString(error), hint));
}

void refuse_card(cudaError_t error, const char* call) {
  cudaGetLastError();
  throw Unavailable(fmt::format("{} ({} from {}); or use --set cuda.device=host", remedy(error),
                                cudaGetErrorName(error), call));
}

}  // namespace aesbench::cuda
