#include "qpu/self_test.hpp"

#include <numeric>

#include "qpu/bursts/bursts.hpp"
#include "qpu/emulator/model_gpu.hpp"

namespace aesbench::qpu {
namespace {

using Data = std::vector<std::uint8_t>;

struct SampleRun {
  Data output;
  std::uint64_t clocks;  // on the emulator
};

std::unique_ptr<Gpu> emulator() { return std::make_unique<ModelGpu>(Parameters{}); }

// The key, and the first block, are those of FIPS 197's appendix C.
SampleRun run_sample(std::unique_ptr<Gpu> gpu, const Workload& workload, std::size_t bytes) {
  Data key(workload.variant.cipher.key_bytes()), data(bytes);
  std::iota(key.begin(), key.end(), 0);
  for (std::size_t i = 0; i < bytes; ++i) data[i] = i * 0x11 + i / block_bytes;
  const Bytes keys[] = {key};
  const auto context = open_context(std::move(gpu), workload, keys, true);
  const Block iv{};
  Cost cost;
  run_alone(*context, {iv, {}, data.data(), data.data(), bytes, {}}, &cost);
  return {std::move(data), cost.cycles.value_or(0)};
}

void expect_agreement(const Data& on_board, const Data& emulated) {
  if (on_board != emulated) {
    throw DeviceError("the board failed its self-test: it disagrees with the emulator");
  }
}

// Launches are sized for the kernel, and a program in its place may be far slower. This is how
// many passes of it fit half of the driver's 0.9 s, by the line through one and two.
std::size_t passes_before_timeout(const Workload& workload) {
  constexpr std::uint64_t clocks_allowed = 112'500'000;  // at 250 MHz
  const std::size_t wave_bytes = workload.most_jobs() * workload.pass_bytes();
  const std::uint64_t one = run_sample(emulator(), workload, wave_bytes).clocks;
  const std::uint64_t two = run_sample(emulator(), workload, 2 * wave_bytes).clocks;
  if (one > clocks_allowed) return 0;
  return two > one ? 1 + (clocks_allowed - one) / (two - one) : SIZE_MAX;
}

}  // namespace

SelfTests::Case SelfTests::case_of(Launching launching, Variant variant, unsigned qpus) {
  return {launching, variant.cipher.mode, variant.cipher.key_bits, variant.direction, qpus};
}

void SelfTests::pass_known_answer(const std::shared_ptr<Board>& board, Launching launching) {
  if (answered_.contains(launching)) return;
  const Data expected = {0x69, 0xc4, 0xe0, 0xd8, 0x6a, 0x7b, 0x04, 0x30,
                         0xd8, 0xcd, 0xb7, 0x80, 0x70, 0xb4, 0xc5, 0x5a};
  const Variant variant{{Mode::ecb, 128}, Direction::encrypt};
  const Workload workload{&packed_design, variant, assemble(packed_design.source(variant)), 1};
  if (run_sample(board_gpu(board, launching), workload, block_bytes).output != expected) {
    throw DeviceError("the board failed its self-test: FIPS 197's example came out wrong");
  }
  answered_.insert(launching);
}

Workload SelfTests::passed(const std::shared_ptr<Board>& board, Launching launching,
                           Workload workload) {
  const std::lock_guard guard(mutex_);
  pass_known_answer(board, launching);
  const std::tuple program{case_of(launching, workload.variant, workload.qpus),
                           workload.design->pass_bytes, workload.code};
  if (const auto known = programs_.find(program); known != programs_.end()) {
    workload.most_passes = known->second;
    return workload;
  }
  // Every job has a pass, and the first has two.
  const std::size_t bytes = (workload.most_jobs() + 1) * workload.pass_bytes();
  const Data expected = run_sample(emulator(), workload, bytes).output;
  if (workload.is_users) workload.most_passes = passes_before_timeout(workload);
  expect_agreement(run_sample(board_gpu(board, launching), workload, bytes).output, expected);
  programs_[program] = workload.most_passes;
  return workload;
}

void SelfTests::pass_bursts(const std::shared_ptr<Board>& board, Launching launching,
                            Variant variant, unsigned qpus) {
  const std::lock_guard guard(mutex_);
  pass_known_answer(board, launching);
  if (bursts_.contains(case_of(launching, variant, qpus))) return;
  const Data expected = run_sample_burst(emulator(), variant, qpus);
  expect_agreement(run_sample_burst(board_gpu(board, launching), variant, qpus), expected);
  bursts_.insert(case_of(launching, variant, qpus));
}

}  // namespace aesbench::qpu
