// Stands in for card_runtime.cpp in a build without nvcc.
#include "cuda/runtime.hpp"

namespace aesbench::cuda {

std::shared_ptr<const Runtime> open_card(int) {
  throw Unavailable(
      "this build has no CUDA code; install the CUDA toolkit, version 12 or later, put "
      "nvcc on the PATH and build again, or use --set cuda.device=host");
}

std::vector<std::string> list_cards() { return {}; }

}  // namespace aesbench::cuda
