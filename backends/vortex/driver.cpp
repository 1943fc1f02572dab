#include "vortex/driver.hpp"

#include <algorithm>
#include <cstring>

#include "aesbench/backend.hpp"
#include "common/key_schedule.hpp"
#include "vortex/timing/machine.hpp"

namespace aesbench::vortex {
namespace {

constexpr VortexTables make_tables(const common::ByteTable& last_round,
                                   const common::WordTable& words) {
  VortexTables tables{};
  for (unsigned x = 0; x < 256; ++x) {
    tables.sbox[x] = common::sbox[x];
    tables.last_round[x] = last_round[x];
    for (int row = 0; row < 4; ++row) {
      tables.columns[x][row] = static_cast<std::uint8_t>(words[x] >> (8 * row));
      tables.rotated[x][row] = std::rotl(words[x], 8 * row);
    }
  }
  return tables;
}

constexpr VortexTables forward_tables = make_tables(common::sbox, common::encrypt_table);
constexpr VortexTables inverse_tables = make_tables(common::inverse_sbox, common::decrypt_table);

std::uint32_t mode_number(Mode mode) {
  switch (mode) {
    case Mode::ecb:
      return VORTEX_ECB;
    case Mode::cbc:
      return VORTEX_CBC;
    case Mode::ctr:
      return VORTEX_CTR;
    default:
      refuse_mode(mode);
  }
}

}  // namespace

void put_tables(std::uint8_t* to, bool inverse) {
  std::memcpy(to, inverse ? &inverse_tables : &forward_tables, sizeof(VortexTables));
}

Driver::Driver(const Config& config, const Program& program, Mode mode, Direction direction,
               Bytes key, bool hybrid)
    : config_(config), program_(program) {
  arguments_.mode = mode_number(mode);
  const common::RoundKeys keys = common::text_keys(mode, direction, key);
  arguments_.inverse = uses_inverse_cipher(mode, direction);
  arguments_.rounds = static_cast<std::uint32_t>(keys.rounds);
  arguments_.hybrid = hybrid;
  std::memcpy(arguments_.key, key.data(), key.size());
  std::copy(keys.words.begin(), keys.words.end(), arguments_.round_keys);
}

Driver::~Driver() { common::wipe(&arguments_, sizeof arguments_); }

Layout Driver::layout(const Chunk& chunk) {
  const auto bytes = static_cast<std::uint32_t>(chunk.blocks() * block_bytes);
  const std::uint32_t in = line_aligned(VORTEX_TABLES + sizeof(VortexTables) + block_bytes);
  const std::uint32_t out = line_aligned(in + bytes);
  return {in, out, out + bytes};
}

void Driver::launch(const Chunk& chunk, Statistics& statistics) const {
  Memory memory(config_, program_, layout(chunk));
  launch(chunk, statistics, memory);
}

void Driver::launch(const Chunk& chunk, Statistics& statistics, Memory& memory) const {
  VortexArguments arguments = arguments_;
  arguments.blocks = static_cast<std::uint32_t>(chunk.blocks());
  arguments.in = memory.layout().in;
  arguments.out = memory.layout().out;
  std::memcpy(arguments.iv, chunk.iv.data(), block_bytes);
  std::memcpy(memory.arguments(), &arguments, sizeof arguments);
  common::wipe(&arguments, sizeof arguments);

  put_tables(memory.buffer(VORTEX_TABLES), arguments_.inverse != 0);
  std::uint8_t* in = memory.buffer(memory.layout().in);
  std::copy(chunk.iv.begin(), chunk.iv.end(), in - block_bytes);
  std::copy_n(chunk.in, chunk.bytes, in);
  run_machine(config_, memory, statistics);
  std::copy_n(memory.buffer(memory.layout().out), chunk.bytes, chunk.out);
}

}  // namespace aesbench::vortex
