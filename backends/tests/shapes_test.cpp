// On a model, the same work costs the same however it was asked for, and gets the best program.
#include <fmt/format.h>

#include <set>

#include "aesbench/sweep.hpp"
#include "support.hpp"

namespace aesbench::test {
namespace {

std::vector<Target> models_for(Cipher cipher, Direction direction) {
  std::vector<Target> models;
  for (Target& target : targets_for(cipher)) {
    if (target.backend_name() == "qpu") target.settings.set("device", "emulator");
    if (target.probe().timing != Timing::simulated) continue;
    if (target.kernel_info().supports(cipher, direction)) models.push_back(target);
  }
  return models;
}

// For each message, in each row.
std::vector<double> seconds_of(const Target& target, PlanOptions options) {
  options.backends = {target.name()};
  if (target.backend_name() == "qpu") options.settings.emplace_back("qpu.device=emulator");
  std::vector<double> seconds;
  for (const ResultRow& row : sweep(backends(), options)) {
    EXPECT_EQ(row["status"], "ok") << target.name() << ": " << row["note"];
    seconds.push_back(1 / row.number("messages_per_second").value_or(0));
  }
  return seconds;
}

void expect_a_size_to_be_a_burst_of_one(const Target& target, Cipher cipher, Direction direction,
                                        std::size_t bytes) {
  PlanOptions size{.ciphers = {to_string(cipher)}, .directions = {to_string(direction)}};
  PlanOptions workload = size;
  size.sizes = {std::to_string(bytes)};
  // A workload's message is one XTS data unit, however long.
  size.settings = {fmt::format("message.xts_unit={}", bytes)};
  workload.workloads = {fmt::format("{}x1", bytes)};
  workload.bursts = {"1"};
  workload.messages = {"2"};
  EXPECT_NEAR(seconds_of(target, size).at(0) / seconds_of(target, workload).at(0), 1, 0.02)
      << target.name() << " " << to_string(cipher) << " " << to_string(direction) << " " << bytes;
}

TEST(ShapesSlow, APlainSizeIsABurstOfOne) {
  for (const Mode mode : all_modes()) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      for (const Target& target : models_for({mode, 128}, direction)) {
        for (const std::size_t bytes : {16, 1000, 4112}) {
          expect_a_size_to_be_a_burst_of_one(target, {mode, 128}, direction, bytes);
        }
      }
    }
  }
}

double seconds_of_one_message(const Target& target, Cipher cipher, Direction direction,
                              std::size_t keys, Demand demand, std::size_t bytes) {
  const Block key{}, iv{};
  std::mt19937 random(1);
  Data text = random_data(bytes, random);
  const Message message{
      Bytes(iv).first(cipher.iv_bytes()), {}, text.data(), text.data(), text.size(), {}};
  Cost cost;
  run_alone(*target.open(cipher, direction, std::vector<Bytes>(keys, key), demand), message, &cost);
  return cost.seconds.value_or(0);
}

// Each of these has one program for lone messages and one for bursts.
const std::set<std::string> kernels_with_two_programs = {"qpu:fixsliced", "vortex:tuned",
                                                         "vortex:ttable", "fpga:pipelined"};

TEST(ShapesSlow, ALoneMessageGetsTheQuickerProgram) {
  using enum Mode;
  using enum Direction;
  for (const auto& [mode, direction] :
       {std::pair{ecb, encrypt}, {cbc, encrypt}, {cbc, decrypt}, {ctr, encrypt}}) {
    const Cipher cipher{mode, 128};
    for (const Target& target : models_for(cipher, direction)) {
      if (!kernels_with_two_programs.contains(target.name())) continue;
      for (const auto& [keys, bytes] : {std::pair<std::size_t, std::size_t>{1, 16},
                                        {2, 16},
                                        {2, 256},
                                        {1, 4096},
                                        {2, 4096},
                                        {1, 32768}}) {
        const double lone =
            seconds_of_one_message(target, cipher, direction, keys, {1, 1, bytes}, bytes);
        const double in_a_burst =
            seconds_of_one_message(target, cipher, direction, keys, {}, bytes);
        EXPECT_LE(lone, 1.01 * in_a_burst)
            << target.name() << " " << to_string(cipher) << " " << to_string(direction) << ", "
            << bytes << " B, " << keys << " keys";
      }
    }
  }
}

TEST(Shapes, TheQuickerProgramDependsOnTheMachine) {
  const Cipher cipher{Mode::cbc, 128};
  for (Target target : models_for(cipher, Direction::decrypt)) {
    if (target.backend_name() != "vortex" || !kernels_with_two_programs.contains(target.name()))
      continue;
    for (const char* latency : {"24", "400"}) {
      target.settings.set("cores", "1").set("warps", "8").set("dram_latency", latency);
      const auto seconds = [&](Demand demand, std::size_t bytes) {
        return seconds_of_one_message(target, cipher, Direction::decrypt, 1, demand, bytes);
      };
      constexpr std::size_t bytes = 32 << 10;
      const double better = std::min(seconds(lone_messages, bytes), seconds({}, bytes));
      EXPECT_LE(seconds({1, 1, bytes}, bytes), 1.01 * better) << target.name() << " " << latency;
    }
  }
}

TEST(Shapes, ASecondKeyCostsALongCbcStreamLittle) {
  for (const Target& target : models_for({Mode::cbc, 128}, Direction::encrypt)) {
    if (!kernels_with_two_programs.contains(target.name())) continue;
    const PlanOptions plain{.sizes = {"16K"}, .ciphers = {"aes-128-cbc"}};
    PlanOptions two_keys = plain;
    two_keys.keys = {"2"};
    two_keys.messages = {"2"};
    EXPECT_NEAR(seconds_of(target, two_keys).at(0) / seconds_of(target, plain).at(0), 1, 0.02)
        << target.name();
  }
}

}  // namespace
}  // namespace aesbench::test
