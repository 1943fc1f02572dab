#include "fpga/bursts/cbc_streams.hpp"

#include <algorithm>

#include "common/rounding.hpp"

namespace aesbench::fpga {
namespace {

// In a shorter tile, each lane's two descriptors take longer than the host does to copy its blocks.
constexpr std::size_t least_tile_rows = 6;

std::size_t blocks_of(const Job& job) { return job.message->bytes / block_bytes; }

void interleave(std::span<const Job> lanes, std::size_t row, std::span<std::uint8_t> frame) {
  for (auto to = frame.begin(); to != frame.end(); ++row) {
    for (const Job& job : lanes)
      to = std::copy_n(job.message->in + row * block_bytes, block_bytes, to);
  }
}

void separate(Bytes frame, std::size_t row, std::span<const Job> lanes) {
  for (auto from = frame.begin(); from != frame.end(); ++row) {
    for (const Job& job : lanes) {
      std::copy_n(from, block_bytes, job.message->out + row * block_bytes);
      from += block_bytes;
    }
  }
}

}  // namespace

// Streams of like lengths run together, so that few lanes stand empty.
void CbcStreams::encrypt(std::span<Job> jobs, Header command) {
  std::ranges::stable_sort(jobs, std::greater(), blocks_of);
  dma_.charge_sorting(jobs.size());
  for (std::size_t first = 0; first < jobs.size(); first += cbc_lanes) {
    encrypt_together(jobs.subspan(first, std::min(cbc_lanes, jobs.size() - first)), command);
  }
}

void CbcStreams::encrypt_together(std::span<const Job> longest_first, Header command) {
  command.operation = Operation::cbc_lane;
  for (unsigned lane = 0; lane < longest_first.size(); ++lane) {
    command.slot = longest_first[lane].slot;
    command.number = lane;
    framing_.send(command);
    framing_.send_beat(longest_first[lane].message->iv);
  }

  Rows rows{.lanes = {longest_first.begin(), longest_first.end()}};
  while (!rows.lanes.empty()) {
    rows.count = blocks_of(rows.lanes.back()) - rows.first;
    rows.first += send_some(rows, command);
    std::erase_if(rows.lanes, [&](const Job& job) { return blocks_of(job) == rows.first; });
    dma_.launch_if_full();
  }
}

std::size_t CbcStreams::send_some(Rows rows, Header command) {
  command.operation = Operation::cbc_rows;
  command.number = rows.lanes.size() - 1;
  if (rows.lanes.size() == 1) {
    framing_.send(command);
    send_each_lane(rows);
  } else if (module_ == Module::batch && rows.count >= least_tile_rows) {
    // Tiles of equal height, so that the last is not a short one.
    const std::size_t tiles = common::divide_up(rows.count, most_tile_rows);
    rows.count = common::divide_up(rows.count, tiles);
    command.tile_rows = rows.count;
    framing_.send(command);
    send_each_lane(rows);
    dma_.note_tile(rows.count * rows.lanes.size());
  } else {
    rows.count = std::min(rows.count, staging_bytes / block_bytes / rows.lanes.size());
    send_interleaved(rows, command);
  }
  return rows.count;
}

void CbcStreams::send_each_lane(const Rows& rows) {
  const std::size_t from = rows.first * block_bytes;
  const std::size_t bytes = rows.count * block_bytes;
  for (const Job& job : rows.lanes) {
    dma_.send(Bytes(job.message->in + from, bytes));
    dma_.receive({job.message->out + from, bytes});
  }
}

void CbcStreams::send_interleaved(const Rows& rows, const Header& command) {
  const std::size_t bytes = rows.count * rows.lanes.size() * block_bytes;
  dma_.launch_if_full(bytes);
  const std::span<std::uint8_t> frame = dma_.buffer(bytes);
  interleave(rows.lanes, rows.first, frame);
  dma_.charge_copy(bytes);
  framing_.send(command);
  dma_.send(frame);
  dma_.receive(frame);
  dma_.afterwards([rows, frame] {
    separate(frame, rows.first, rows.lanes);
    return frame.size();
  });
}

}  // namespace aesbench::fpga
