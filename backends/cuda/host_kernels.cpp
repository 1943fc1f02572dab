#include "cuda/kernels/catalog.cuh"
#include "cuda/runtime.hpp"

namespace aesbench::cuda {
namespace {

struct Phases {
  void (*prepare)(const Argument&, const Thread&);
  void (*run)(const Argument&, const Thread&);
  unsigned max_threads;
};

template <typename Kernel>
struct HostEntry {
  static void prepare(const Argument& job, const Thread& thread) {
    Kernel::prepare(std::get<typename Kernel::Argument>(job), thread);
  }
  static void run(const Argument& job, const Thread& thread) {
    Kernel::run(std::get<typename Kernel::Argument>(job), thread);
  }
  static Phases address() { return {prepare, run, Kernel::max_threads}; }
};

}  // namespace

void run_on_host(const Launch& launch, const Argument& job,
                 std::vector<std::vector<unsigned>>* shared_reads) {
  const Phases kernel = find_kernel<HostEntry>(launch.variant);
  if (launch.grid == 0 || launch.threads == 0 || launch.threads > kernel.max_threads) {
    throw DeviceError("cudaErrorInvalidConfiguration");
  }
  if (shared_reads != nullptr) shared_reads->resize(launch.grid * launch.threads);
  std::vector<Columns> shared;
  for (unsigned block = 0; block < launch.grid; ++block) {
    // Poisoned, as a card's is by whatever ran before.
    shared.assign(launch.shared_bytes / sizeof(Columns), {{0xdead, 0xbeef, 0xdead, 0xbeef}});
    for (const auto phase : {kernel.prepare, kernel.run}) {
      for (unsigned index = 0; index < launch.threads; ++index) {
        Thread thread{index, launch.threads, block, launch.grid,
                      reinterpret_cast<unsigned char*>(shared.data())};
        if (shared_reads != nullptr) thread.shared_reads = &(*shared_reads)[thread.global_index()];
        phase(job, thread);
      }
    }
  }
}

}  // namespace aesbench::cuda
