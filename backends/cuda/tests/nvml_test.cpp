#include "cuda/nvml.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

namespace aesbench::cuda {
namespace {

TEST(Nvml, CountsTheCardsJoules) {
  const auto meter = nvml_meter("0000:3b:00.0", NVML_STAND_IN);
  ASSERT_TRUE(meter);
  auto& millijoules = *static_cast<unsigned long long*>(
      dlsym(dlopen(NVML_STAND_IN, RTLD_NOW), "stand_in_millijoules"));
  millijoules = (1ULL << 32) - 1000;
  EXPECT_EQ(meter->joules_during([&] { millijoules += 2500; }), 2.5);
  EXPECT_EQ(meter->joules_during([&] { millijoules = 7; }), std::nullopt);
}

TEST(Nvml, GivesNoMeterWithoutACounter) {
  EXPECT_FALSE(nvml_meter("0000:01:00.0", NVML_STAND_IN));
  EXPECT_FALSE(nvml_meter("0000:02:00.0", NVML_STAND_IN));
  EXPECT_FALSE(nvml_meter("0000:3b:00.0", "libno-such-driver.so.1"));
  EXPECT_FALSE(nvml_meter("0000:3b:00.0", "libm.so.6"));
}

}  // namespace
}  // namespace aesbench::cuda
