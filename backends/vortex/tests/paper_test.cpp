// The model against Table 1 of Adams et al., and our kernel against theirs.
#include "embedded/aesbench_vortex.hpp"
#include "embedded/vortex_paper.hpp"
#include "vortex/paper/experiments.hpp"
#include "vortex/tests/cases.hpp"

namespace aesbench::vortex {
namespace {

constexpr Direction encrypt = Direction::encrypt;
constexpr Direction decrypt = Direction::decrypt;
constexpr size_t paper_bytes = 2 << 20;
constexpr size_t core_bytes = paper_bytes / 16;

Request on_papers_isa(const std::string& kernel, const std::string& cipher,
                      Direction direction = encrypt, Values values = {}) {
  values.emplace_back("isa", "paper");
  return request_for(kernel, cipher, direction, values);
}

double ratio(const Statistics& slow, const Statistics& fast) {
  return static_cast<double>(slow.cycles) / static_cast<double>(fast.cycles);
}

TEST(Paper, InstructionsABlock) {
  for (const auto& [kernel, published] : {std::pair{"software", 3441}, std::pair{"native", 494}}) {
    const Cost cost =
        checked_cost(on_papers_isa(kernel, "aes-256-ecb", encrypt, {{"cores", "1"}}), 16 * 512);
    EXPECT_NEAR(counter_of(cost, "instructions") / 512 / published, 1, 0.15) << kernel;
  }
}

TEST(Paper, SpeedUpInCbcEncryption) {
  const auto cycles = [](const char* kernel) {
    return cycles_of(checked_cost(on_papers_isa(kernel, "aes-256-cbc"), 4096));
  };
  EXPECT_NEAR(cycles("software") / cycles("native") / 7.03, 1, 0.15);
}

TEST(Paper, SpeedUpInKeyExpansion) {
  const Statistics software = expand_one_key(embedded::vortex_software(), decrypt, false);
  const Statistics native = expand_one_key(embedded::vortex_native_paper(), decrypt, false);
  EXPECT_NEAR(ratio(software, native) / 3.73, 1, 0.35);
  EXPECT_GT(ratio(native, expand_one_key(embedded::vortex_native_paper(), decrypt, true)), 1);
}

// The authors' RTL, with its decoder extended to the ratified instructions.
TEST(Paper, TunedTakesTheCyclesThatItTookOnTheRtl) {
  const Values one_core = {{"cores", "1"}, {"dram_latency", "24"}};
  const Cost cost =
      checked_cost(request_for("tuned", "aes-256-ecb", encrypt, one_core), core_bytes);
  EXPECT_NEAR(cycles_of(cost) / 839'334, 1, 0.02);
}

TEST(PaperSlow, SpeedUpInSha256) {
  if (std::string_view(VORTEX_COMPILER_VERSION) != "12.2.0") {
    GTEST_SKIP() << "the ratio depends on the kernels' compiler; with GCC 14 it is 13% too high";
  }
  const Statistics software = hash_messages(embedded::vortex_sha256_software());
  EXPECT_NEAR(ratio(software, hash_messages(embedded::vortex_sha256_hybrid())) / 1.25, 1, 0.1);
  EXPECT_NEAR(ratio(software, hash_messages(embedded::vortex_sha256_native())) / 1.61, 1, 0.1);
}

// `native` is bound by the DRAM port, so it runs in full. `software` is bound by the core, so one
// core's share stands for it, at a sixteenth of the work; ../model.md has the full runs.
double speed_up(const char* cipher, Direction direction) {
  return cycles_of(checked_cost(on_papers_isa("software", cipher, direction, {{"cores", "1"}}),
                                core_bytes)) /
         cycles_of(checked_cost(on_papers_isa("native", cipher, direction), paper_bytes));
}

TEST(PaperSlow, SpeedUpInTheParallelModes) {
  EXPECT_NEAR(speed_up("aes-256-ctr", encrypt) / 5.2, 1, 0.3);
  EXPECT_NEAR(speed_up("aes-256-ecb", encrypt), 7.5, 2.5);
  EXPECT_NEAR(speed_up("aes-256-cbc", decrypt), 5.5, 2.5);
}

TEST(PaperSlow, TunedTakesUnderHalfThePapersCycles) {
  for (const Direction direction : {encrypt, decrypt}) {
    EXPECT_LE(
        cycles_of(checked_cost(on_papers_isa("tuned", "aes-256-ecb", direction), paper_bytes)),
        1'000'000);
  }
}

}  // namespace
}  // namespace aesbench::vortex
