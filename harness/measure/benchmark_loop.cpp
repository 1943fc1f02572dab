#include "measure/benchmark_loop.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <string>
#include <vector>

namespace aesbench {
namespace {

struct SilentReporter : benchmark::BenchmarkReporter {
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>&) override {}
};

// The library also reads its flags from the environment; these override the ones that matter.
bool initialise() {
  static std::vector<std::string> words = {"aesbench",
                                           "--benchmark_repetitions=1",
                                           "--benchmark_min_warmup_time=0",
                                           "--benchmark_out=",
                                           "--benchmark_list_tests=false",
                                           "--benchmark_perf_counters=",
                                           "--benchmark_format=json",
                                           "--benchmark_out_format=json",
                                           "--benchmark_time_unit=ns",
                                           "--v=0"};
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  int argc = static_cast<int>(argv.size());
  benchmark::Initialize(&argc, argv.data());
  return true;
}

// Each repetition is a benchmark of its own: the library crashes on a mix of good and failed ones,
// and this lets the caller interleave cases in a fixed order.
template <typename Configure>
std::uint64_t run(const Batch& batch, Configure configure) {
  [[maybe_unused]] static const bool initialised = initialise();
  std::uint64_t passes = 0;
  std::exception_ptr failure;
  const auto body = [&](benchmark::State& state) {
    while (state.KeepRunningBatch(state.max_iterations)) {
      try {
        passes = state.max_iterations;
        state.SetIterationTime(batch(passes));
      } catch (...) {
        failure = std::current_exception();
        state.SetIterationTime(1e9);  // long enough to end the calibration
      }
    }
  };
  configure(benchmark::RegisterBenchmark("case", body)->UseManualTime());
  SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "case");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  return passes;
}

}  // namespace

std::uint64_t run_until_long_enough(const Batch& batch, double min_seconds) {
  return run(batch, [&](auto* registered) { registered->MinTime(min_seconds); });
}

void run_again(const Batch& batch, std::uint64_t passes) {
  run(batch, [&](auto* registered) {
    registered->Iterations(static_cast<benchmark::IterationCount>(passes));
  });
}

}  // namespace aesbench
