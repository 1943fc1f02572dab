// Stands in for card_runtime.cpp in a build without a working nvcc.
#include "cuda/runtime.hpp"
#include "embedded/aesbench_cuda.hpp"

namespace aesbench::cuda {

std::shared_ptr<const Runtime> open_card(int) {
  throw Unavailable("this build has no CUDA code: " + std::string(embedded::cuda_why_no_card()) +
                    "; or use --set cuda.device=host");
}

std::vector<std::string> list_cards() { return {}; }

}  // namespace aesbench::cuda
