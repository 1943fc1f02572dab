// Controls the stand-in for NVIDIA's runtime, against which card_runtime.cpp runs in tests.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <string>
#include <vector>

#include "cuda/runtime.hpp"

namespace aesbench::cuda::stand_in {

// `spare` is for the test that needs a card that has never been opened.
enum Card { hopper, turing, orin, orin_on_old_ptx, pascal, ada, spare, cards };

struct Fault {
  std::string function = {};  // any, if empty
  int calls_to_spare = 0;     // of that function
  cudaError_t error = cudaErrorInvalidValue;
};

struct Launched {
  Launch launch;
  Argument job;
};

struct Controls {
  std::optional<Fault> fault;  // it strikes once
  // A kernel crashes as it runs, after so many others. Every later call returns the error.
  std::optional<Fault> crash;
  cudaError_t stuck = cudaSuccess;
  bool ignores_waits = false;
  bool toolkit_has_clmad = true;

  std::string struck;  // the function that the fault hit
  std::vector<Launched> launches;
  std::size_t copies = 0;
  std::size_t most_device_bytes = 0;
  std::size_t most_busy_streams = 0;
  std::vector<std::vector<std::uint8_t>> freed_on_device;  // the contents of the small ones
};

Controls& controls();

unsigned device_flags(Card card);
std::size_t queued_work();
std::size_t live_resources();  // memory, streams and events

}  // namespace aesbench::cuda::stand_in
