#include "vortex/bursts/launch.hpp"

#include <cstring>

#include "vortex/driver.hpp"
#include "vortex/timing/machine.hpp"

namespace aesbench::vortex {
namespace {

// Hashing stores nothing, so the watchdog allows for it: more than any of our ways takes a block.
constexpr std::uint32_t instructions_to_hash_a_block = 2000;

constexpr std::uint32_t tapes_address = line_aligned(VORTEX_TABLES + 2 * sizeof(VortexTables));

bool is_inverse(VortexOperation operation) {
  return operation == VORTEX_ECB_DECRYPT || operation == VORTEX_CBC_DECRYPT ||
         operation == VORTEX_XTS_DECRYPT;
}

Tapes tapes_of(const LaunchSetup& setup, std::span<const Piece> pieces) {
  const Config& config = setup.platform.config;
  const VortexOperation operation = setup.operation();
  const std::size_t lanes = operation == VORTEX_CBC_ENCRYPT ? 1 : setup.kernel.lanes;
  return {cut_for_threads(pieces, operation, config.threads_in_device(), lanes), operation, lanes,
          config, tapes_address};
}

}  // namespace

Launch::Launch(const LaunchSetup& setup, std::span<const Piece> pieces)
    : config_(setup.platform.config),
      tapes_(tapes_of(setup, pieces)),
      memory_(config_, *setup.kernel.program, tapes_.layout(), setup.keys) {
  config_.watchdog += instructions_to_hash_a_block * tapes_.longest_hash();
  put_tables(memory_.buffer(VORTEX_TABLES), is_inverse(setup.operation()));
  put_tables(memory_.buffer(VORTEX_TABLES + sizeof(VortexTables)), false);

  VortexBurstArguments arguments = setup.arguments;
  arguments.tapes = tapes_address;
  arguments.warps = tapes_.warps();
  std::memcpy(memory_.arguments(), &arguments, sizeof arguments);
  input_bytes_ = sizeof arguments + tapes_.write(memory_);
}

void Launch::run(Statistics& statistics) { run_machine(config_, memory_, statistics); }

}  // namespace aesbench::vortex
