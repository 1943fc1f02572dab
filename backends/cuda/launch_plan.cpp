#include "cuda/launch_plan.hpp"

#include <algorithm>

#include "common/segment.hpp"

namespace aesbench::cuda {
namespace {

Operation operation_for(Mode mode, Direction direction) {
  using enum Operation;
  const bool encrypting = direction == Direction::encrypt;
  if (mode == Mode::ecb) return encrypting ? ecb_encrypt : ecb_decrypt;
  if (mode == Mode::cbc) return encrypting ? cbc_encrypt : cbc_decrypt;
  if (mode == Mode::xts) return encrypting ? xts_encrypt : xts_decrypt;
  if (mode == Mode::gcm) return encrypting ? gcm_encrypt : gcm_decrypt;
  if (mode == Mode::ctr) return ctr;
  refuse_mode(mode);
}

// A display's watchdog ends a launch after about two seconds. The slowest kernel, `constant`, needs
// some 80 million clocks for this much on each SM.
std::size_t watchdog_bytes(const Variant& variant, const Properties& properties) {
  constexpr std::size_t bytes_for_each_sm = 8 << 20;
  if (variant.operation == Operation::cbc_encrypt && variant.design != Design::burst)
    return common::serial_launch_bytes;
  return std::min<std::size_t>(bytes_for_each_sm * properties.multiprocessors, 1 << 30);
}

std::size_t in_whole_blocks(std::size_t bytes) { return common::blocks_in(bytes) * block_bytes; }

}  // namespace

Multiplier choose_multiplier(const Settings& settings, const Properties& properties) {
  const std::string& wanted = settings.text("ghash");
  if (wanted == "clmad" && !properties.has_clmad) {
    throw Unavailable(
        "clmad needs an Ampere or newer card, and an aesbench built with CUDA 13.3 or later; use "
        "cuda.ghash=integer");
  }
  return wanted != "integer" && properties.has_clmad ? Multiplier::clmad : Multiplier::integer;
}

Variant choose_variant(const Request& request, const Properties& properties) {
  Variant variant;
  variant.design = request.kernel == "constant"    ? Design::constant
                   : request.kernel == "bitsliced" ? Design::bitsliced
                                                   : Design::ttable;
  variant.operation = operation_for(request.cipher.mode, request.direction);
  variant.rounds = request.cipher.rounds();
  const std::size_t bytes_for_four = std::size_t{table_bytes} * shared_tables(variant.operation, 4);
  const bool four_fit = properties.shared_bytes >= bytes_for_four;
  const std::string& tables = request.settings.text("tables");
  if (tables == "4" && !four_fit) {
    throw Unavailable("four tables need " + std::to_string(bytes_for_four >> 10) +
                      " KiB of shared memory; use cuda.tables=2");
  }
  variant.tables = tables != "2" && four_fit ? 4 : 2;
  if (request.cipher.mode == Mode::gcm)
    variant.multiplier = choose_multiplier(request.settings, properties);
  return variant;
}

std::size_t Pipelining::chunk_bytes(std::size_t total_bytes) const {
  return std::min(max_chunk_bytes,
                  std::max<std::size_t>(in_whole_blocks(total_bytes / 16), 512 << 10));
}

Pipelining choose_pipelining(const Settings& settings, const Variant& variant,
                             const Properties& properties) {
  return {.streams = static_cast<std::size_t>(settings.integer("streams")),
          .max_chunk_bytes = std::min(in_whole_blocks(settings.integer("chunk")),
                                      watchdog_bytes(variant, properties)),
          .pinned = settings.text("memory") == "pinned",
          .waiting = settings.text("wait") == "spin" ? Waiting::spin : Waiting::block};
}

std::size_t slab_bytes(const Variant& variant, const Runtime& runtime) {
  // Room for the input and the output, and as much to spare. A full card then fails to allocate.
  const std::size_t fitting = in_whole_blocks(runtime.free_bytes() / 3 + 1);
  return std::min(fitting, watchdog_bytes(variant, runtime.properties()));
}

Launch plan_launch(const Variant& variant, const Properties& properties, std::size_t blocks) {
  const auto groups_of = [&](std::size_t size) {
    return static_cast<unsigned>((blocks + size - 1) / size);
  };
  if (variant.design == Design::constant) return {variant, groups_of(256), 256, 0};
  if (variant.design == Design::bitsliced) {
    return {variant, groups_of(bitsliced_threads * bitsliced_blocks), bitsliced_threads,
            bitsliced_key_bytes};
  }
  // One thread block an SM, so the tables are filled once. Short messages spread over more SMs
  // first.
  const unsigned rows = variant.operation == Operation::cbc_encrypt ? 1 : groups_of(ctr_row_blocks);
  const unsigned grid = std::min(rows, properties.multiprocessors);
  const unsigned threads = std::min((rows + grid - 1) / grid * ctr_row_blocks, max_table_threads);
  return {variant, grid, threads, std::size_t{table_bytes} * variant.tables};
}

Launch plan_burst_launch(const Variant& variant, const Properties& properties,
                         std::size_t threads) {
  // Even one warp's work gets a whole thread block, whose other warps help to fill the tables.
  const std::size_t warps = (threads + warp_threads - 1) / warp_threads;
  return {variant, static_cast<unsigned>(std::min<std::size_t>(warps, properties.multiprocessors)),
          burst_threads(variant.operation, variant.multiplier),
          std::size_t{table_bytes} * shared_tables(variant.operation, variant.tables)};
}

}  // namespace aesbench::cuda
