#include "vortex/bursts/pieces.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/chain.hpp"
#include "common/gcm.hpp"
#include "common/ghash.hpp"

namespace aesbench::vortex {
namespace {

bool is_xts(VortexOperation operation) {
  return operation == VORTEX_XTS_ENCRYPT || operation == VORTEX_XTS_DECRYPT;
}

void add_gcm_header(Piece& piece, const Message& message) {
  if (blocks_in(message.iv.size()) > max_task_blocks) {
    throw Unsupported(fmt::format("vortex takes a GCM IV of up to {} bytes, not {}",
                                  max_task_blocks * block_bytes, message.iv.size()));
  }
  piece.iv = {};
  if (message.iv.size() == usual_gcm_iv_bytes) {
    piece.iv = common::first_counter_of_usual_iv(message.iv);
  } else {
    piece.long_iv = message.iv;
  }
  piece.additional = message.additional_data;
  piece.lengths = common::hash_lengths(message.additional_data.size(), message.bytes);
  if (std::uint64_t{piece.blocks()} >= UINT32_MAX) {
    throw Unsupported(
        "on vortex, a GCM message and its additional data must total less than 64 GiB");
  }
}

// The kernel counts in 32 bits, so a piece of CTR ends where they carry.
std::size_t blocks_before_carry(const Block& counter) {
  Chain chain(Mode::ctr, Direction::encrypt);
  chain.start(counter);
  return std::min<std::uint64_t>(chain.bytes_before_carry() / block_bytes, max_task_blocks);
}

// The blocks for each thread, if all had as many.
std::size_t even_share(std::span<const Piece> pieces, std::size_t threads) {
  std::size_t blocks = 0;
  for (const Piece& piece : pieces) blocks += piece.blocks();
  return std::max<std::size_t>(1, divide_up(blocks, threads));
}

// One message gives each thread one piece. Several are cut finer, to leave room for balancing, but
// not so fine that starting a task costs more than that gains.
std::size_t task_blocks(std::span<const Piece> pieces, std::size_t threads) {
  constexpr std::size_t tasks_for_a_thread = 4, long_enough = 32;
  const std::size_t share = even_share(pieces, threads);
  if (pieces.size() == 1) return share;
  return std::max(std::min(share, long_enough), divide_up(share, tasks_for_a_thread));
}

// The threads take the long tasks in turns. If a few are left for the last turn, and the short
// tasks are too little to keep the other threads busy meanwhile, those few are cut again.
void share_the_last_turn(std::vector<Piece>& tasks, std::size_t usual_blocks,
                         VortexOperation operation, std::size_t threads, std::size_t lanes) {
  constexpr std::size_t worth_a_task = 8;  // blocks
  const auto is_long = [&](const Piece& task) {
    return task.blocks() > std::max(usual_blocks / 2, worth_a_task) && task.long_iv.empty();
  };
  const auto long_tasks = static_cast<std::size_t>(std::ranges::count_if(tasks, is_long));
  const std::size_t turns = divide_up(long_tasks, threads);
  std::size_t left_over = long_tasks % threads;
  if (turns < 2 || left_over == 0) return;
  if (turns * usual_blocks <= even_share(tasks, threads) + worth_a_task) return;

  const std::size_t parts = threads / left_over;
  const std::size_t blocks =
      round_up(std::max(divide_up(usual_blocks, parts), worth_a_task), lanes);
  for (std::size_t i = 0; left_over > 0; ++i) {
    if (!is_long(tasks[i])) continue;
    while (tasks[i].blocks() > blocks) tasks.push_back(cut_front(tasks[i], blocks, operation));
    --left_over;
  }
}

}  // namespace

void add_message(std::vector<Piece>& pieces, VortexOperation operation, const Message& message,
                 std::size_t index, std::uint32_t key) {
  Piece piece{index, key, iv_block(message), message.in, message.out, message.bytes};
  if (operation == VORTEX_GCM) add_gcm_header(piece, message);
  if (is_xts(operation) && piece.bytes % block_bytes != 0) {
    if (piece.blocks() > 2) pieces.push_back(cut_front(piece, piece.blocks() - 2, operation));
    piece.steals = true;
  }
  pieces.push_back(piece);
}

Piece cut_front(Piece& rest, std::size_t blocks, VortexOperation operation) {
  Piece front = rest;
  front.additional = rest.additional.first(std::min(rest.additional.size(), blocks * block_bytes));
  const std::size_t text_blocks = blocks - blocks_in(front.additional.size());
  front.bytes = text_blocks * block_bytes;

  rest.additional = rest.additional.subspan(front.additional.size());
  rest.in += front.bytes;
  rest.out += front.bytes;
  rest.bytes -= front.bytes;
  rest.first_block += text_blocks;
  if (operation == VORTEX_GCM) front.exponent += rest.hashed_blocks();
  if (is_xts(operation)) rest.exponent += text_blocks;
  if (operation == VORTEX_CTR32) rest.iv = add_to_counter(rest.iv, text_blocks);
  if (operation == VORTEX_CBC_DECRYPT) {
    std::copy_n(rest.in - block_bytes, block_bytes, rest.iv.begin());
  }
  return front;
}

std::vector<Piece> cut_for_threads(std::span<const Piece> pieces, VortexOperation operation,
                                   std::size_t threads, std::size_t lanes) {
  if (operation == VORTEX_CBC_ENCRYPT) return {pieces.begin(), pieces.end()};
  const std::size_t usual =
      std::min(round_up(task_blocks(pieces, threads), lanes), max_task_blocks);
  std::vector<Piece> tasks;
  for (Piece rest : pieces) {
    while (!rest.steals) {
      // Each piece hashes a long IV for itself.
      std::size_t blocks = std::max(usual, blocks_in(rest.long_iv.size()));
      if (operation == VORTEX_CTR32) blocks = std::min(blocks, blocks_before_carry(rest.iv));
      if (rest.blocks() <= blocks) break;
      tasks.push_back(cut_front(rest, blocks, operation));
    }
    tasks.push_back(rest);
  }
  share_the_last_turn(tasks, usual, operation, threads, lanes);
  return tasks;
}

}  // namespace aesbench::vortex
