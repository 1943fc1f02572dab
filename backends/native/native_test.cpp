#include <gtest/gtest.h>

#include "common/cpu_backend.hpp"
#include "native/context.hpp"
#include "verify/conformance.hpp"

// Few machines have vaes512, so its shape of the modes (4 lanes, 8 vectors) runs on tables here.
#define ALWAYS_INLINE
#include "native/routines.hpp"
#include "native/ttable.hpp"

namespace aesbench::native {

std::unique_ptr<Backend> make_backend();

namespace {

Routines routines_of(const Request& request) {
  return routines_for<BlockwiseKernel<TableCipher, 4, 8>>(request.cipher.mode, request.direction);
}

struct FourLanes : Backend {
  FourLanes()
      : Backend(
            common::cpu_backend_info("four", "", {{"lanes", "", common::every_mode(), {128}}})) {}
  Device probe(const std::string&, const Settings&) const override { return {}; }
  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    return open_context(routines_of(request), request, key);
  }
  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return open_burst_context(routines_of(request), request, keys);
  }
};

TEST(Modes, AreRightOnFourLanes) {
  const FourLanes backend;
  Tally tally;
  check_random_cases({&backend, "lanes", Settings(context_settings())}, all_ciphers(),
                     {Direction::encrypt, Direction::decrypt}, 1, tally);
  EXPECT_EQ(tally.failures, std::vector<std::string>());
  EXPECT_GT(tally.passed, 1000U);
}

TEST(Auto, NamesTheFirstKernelThatRuns) {
  const auto backend = make_backend();
  const Settings settings(backend->info().settings);
  for (const Kernel& kernel : std::span(backend->info().kernels).subspan(1)) {
    try {
      backend->probe(kernel.name, settings);
    } catch (const Unavailable&) {
      continue;
    }
    EXPECT_EQ(backend->probe("auto", settings).kernel, kernel.name);
    return;
  }
  FAIL() << "no kernel runs";
}

}  // namespace
}  // namespace aesbench::native
