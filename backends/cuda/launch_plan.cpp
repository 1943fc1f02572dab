#include <algorithm>

#include "cuda/context.hpp"

namespace aesbench::cuda {

Variant choose_variant(const Request& request, const Properties& properties) {
  const bool encrypting = request.direction == Direction::encrypt;
  Variant variant;
  variant.design = request.kernel == "constant"    ? Design::constant
                   : request.kernel == "bitsliced" ? Design::bitsliced
                                                   : Design::ttable;
  if (request.cipher.mode == Mode::ecb) {
    variant.operation = encrypting ? Operation::ecb_encrypt : Operation::ecb_decrypt;
  } else if (request.cipher.mode == Mode::cbc) {
    variant.operation = encrypting ? Operation::cbc_encrypt : Operation::cbc_decrypt;
  } else {
    variant.operation = Operation::ctr;
  }
  variant.rounds = request.cipher.rounds();
  const bool four_fit = properties.shared_bytes >= 4 * table_bytes;
  const std::string& tables = request.settings.text("tables");
  if (tables == "4" && !four_fit)
    throw Unavailable("four tables need 128 KiB of shared memory; use cuda.tables=2");
  variant.tables = tables != "2" && four_fit ? 4 : 2;
  return variant;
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

}  // namespace aesbench::cuda
