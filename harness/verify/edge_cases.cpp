#include <fmt/format.h>

#include <random>
#include <set>

#include "check/trial.hpp"
#include "verify/conformance.hpp"

namespace aesbench {
namespace {

// Longer messages run under one key size only, and never serially: simulators would take minutes.
constexpr std::size_t long_bytes = 8192;

struct EdgeCase {
  WorkloadShape shape;
  bool in_place = false;
  bool split = false;
  std::size_t input_offset = 0;
  std::size_t output_offset = 0;
};

std::set<std::size_t> lengths_to_try(const Target& target, Cipher cipher, Direction direction) {
  const Kernel& kernel = target.kernel_info();
  std::set<std::size_t> wanted = {1, 15, 16, 17, 32, 47, 48, 1202};
  if (target.backend->info().on_cpu) {
    // Cheap here, and CPU kernels have a path for each count of leftover blocks.
    for (std::size_t bytes = 49; bytes < 1100; bytes += 15) wanted.insert(bytes);
    wanted.insert({4096, 4096 + 15, 4096 + 17, 3 * 4096 + 5, 70'001});
  }
  for (const std::size_t batch : kernel.batch_bytes) {
    wanted.insert({batch - block_bytes, batch, batch + 1, 2 * batch + block_bytes});
  }
  const bool serial = cipher.mode == Mode::cbc && direction == Direction::encrypt;
  const bool long_too = cipher.key_bits == kernel.key_bits.front() && !serial;
  std::set<std::size_t> lengths;
  for (std::size_t bytes : wanted) {
    if (cipher.whole_blocks()) bytes = (bytes + block_bytes - 1) / block_bytes * block_bytes;
    const std::size_t least = cipher.mode == Mode::xts ? block_bytes : 1;
    if (bytes >= least && (bytes <= long_bytes || long_too)) lengths.insert(bytes);
  }
  if (cipher.mode == Mode::gcm) lengths.insert(0);
  return lengths;
}

// A counter whose low `bits` overflow after `blocks` blocks.
Block counter_before_carry(int bits, unsigned blocks, std::uint64_t seed) {
  Block counter;
  fill_random(counter, seed);
  std::fill(counter.end() - bits / 8, counter.end(), 0xff);
  counter.back() -= blocks - 1;
  return counter;
}

std::vector<EdgeCase> make_cases(const Target& target, Cipher cipher, Direction direction,
                                 std::mt19937_64& random) {
  std::vector<EdgeCase> cases;
  const auto add = [&](std::size_t bytes) -> EdgeCase& {
    const std::size_t turn = cases.size() + cipher.key_bits / 64;
    const bool aligned = turn % 5 == 0;
    EdgeCase edge{{cipher, direction, bytes, random() >> 8}, turn % 2 == 0, turn % 3 == 0};
    edge.input_offset = aligned ? 0 : random() % 64;
    edge.output_offset = aligned ? 0 : random() % 64;
    edge.shape.gcm_iv_bytes = turn % 3 == 0 ? 1 + random() % 128 : 12;
    edge.shape.gcm_aad_bytes = turn % 4 == 0 ? 0 : random() % 600;
    if (turn % 4 == 0) edge.shape.xts_unit = 1 << 23;
    return cases.emplace_back(edge);
  };
  for (const std::size_t bytes : lengths_to_try(target, cipher, direction)) add(bytes);
  if (cipher.mode == Mode::ctr) {
    for (const int bits : {8, 16, 32, 64, 96, 128}) {
      for (const unsigned blocks : {1U, 2 + static_cast<unsigned>(random() % 70)}) {
        add(1202).shape.iv = counter_before_carry(bits, blocks, random());
      }
    }
  }
  return cases;
}

std::vector<std::size_t> random_pieces(std::size_t bytes, std::mt19937_64& random) {
  std::vector<std::size_t> pieces;
  while (pieces.size() < 3 && bytes > block_bytes) {
    pieces.push_back(block_bytes * (1 + random() % ((bytes - 1) / block_bytes)));
    bytes -= pieces.back();
  }
  pieces.push_back(bytes);
  return pieces;
}

void check_forgery_is_refused(Context& context, const Workload& workload, std::uint8_t* out) {
  Block tag = workload.tag;
  tag[workload.shape.seed % block_bytes] ^= 1;
  if (context.process_whole({workload.iv, workload.additional_data, workload.input.data(), out,
                             workload.shape.bytes, tag})) {
    throw WrongOutput("accepted a forged tag");
  }
}

void run_case(const Target& target, const EdgeCase& edge, std::mt19937_64& random) {
  const WorkloadShape& shape = edge.shape;
  const BackendInfo& backend = target.backend->info();
  // A CPU context starts under another key, so that a rekey() that does nothing shows.
  const bool rekey = backend.on_cpu && edge.in_place;
  const auto context = target.open(shape.cipher, shape.direction,
                                   Workload::key_for(shape.cipher, shape.seed + (rekey ? 1 : 0)));
  Context* supplier = edge.split ? nullptr : context.get();
  const Workload workload(shape, reference_for(backend), supplier, edge.input_offset);
  const GuardedBuffer output(shape.bytes, supplier, edge.output_offset);
  if (rekey) context->rekey(workload.key);
  if (shape.cipher.mode == Mode::gcm && shape.direction == Direction::decrypt) {
    check_forgery_is_refused(*context, workload, output.data());
  }
  Trial trial(*context, workload, output, {edge.in_place});
  trial.prepare();
  const bool streams = shape.cipher.streams();
  streams&& edge.split ? trial.run_in_pieces(random_pieces(shape.bytes, random)) : trial.run(1);
  trial.check();
  if (shape.bytes <= 1202 + block_bytes) {
    // A second message on the same context must owe nothing to the first.
    trial.prepare();
    streams ? static_cast<void>(trial.profile()) : trial.run(1);
    trial.check();
  }
  workload.check_input();
}

}  // namespace

void check_edge_cases(const Target& target, Cipher cipher, Direction direction, std::uint64_t seed,
                      Tally& tally) {
  if (!target.kernel_info().supports(cipher, direction)) return;
  std::mt19937_64 random(seed);
  for (const EdgeCase& edge : make_cases(target, cipher, direction, random)) {
    tally.attempt([&] { run_case(target, edge, random); },
                  [&] {
                    return fmt::format(
                        "{} {}, {} bytes{}{}{}, offsets {} and {}", to_string(cipher),
                        to_string(direction), edge.shape.bytes, edge.in_place ? ", in place" : "",
                        edge.split ? ", split" : "", edge.shape.iv ? ", counter carry" : "",
                        edge.input_offset, edge.output_offset);
                  });
  }
}

}  // namespace aesbench
