#include "fpga/bursts/cbc_streams.hpp"

#include <algorithm>

namespace aesbench::fpga {
namespace {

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
    dma_.run_if_full();
  }
}

void CbcStreams::encrypt_together(std::span<const Job> longest_first, Header command) {
  command.operation = Operation::cbc_lane;
  for (unsigned lane = 0; lane < longest_first.size(); ++lane) {
    command.slot = longest_first[lane].slot;
    command.number = lane;
    dma_.send(command);
    dma_.send(longest_first[lane].message->iv);
  }

  Rows rows{.lanes = {longest_first.begin(), longest_first.end()}};
  while (!rows.lanes.empty()) {
    const std::size_t most_rows = staging_bytes / block_bytes / rows.lanes.size();
    rows.count = std::min(blocks_of(rows.lanes.back()) - rows.first, most_rows);
    send_rows(rows, command);
    rows.first += rows.count;
    std::erase_if(rows.lanes, [&](const Job& job) { return blocks_of(job) == rows.first; });
  }
}

void CbcStreams::send_rows(const Rows& rows, Header command) {
  command.operation = Operation::cbc_rows;
  command.number = rows.lanes.size() - 1;
  const std::size_t bytes = rows.count * rows.lanes.size() * block_bytes;
  if (rows.lanes.size() == 1) {
    const Message& only = *rows.lanes[0].message;
    dma_.send(command);
    dma_.send(Bytes(only.in + rows.first * block_bytes, bytes));
    return dma_.receive({only.out + rows.first * block_bytes, bytes});
  }

  const std::span<std::uint8_t> frame = stage(bytes);
  interleave(rows.lanes, rows.first, frame);
  dma_.send(command);
  dma_.send(frame);
  dma_.receive(frame);
  dma_.afterwards([this, rows, frame] {
    separate(frame, rows.first, rows.lanes);
    staged_bytes_ -= frame.size();
  });
  dma_.charge_copy(2 * bytes);
}

std::span<std::uint8_t> CbcStreams::stage(std::size_t bytes) {
  staging_.resize(staging_bytes);
  if (staged_bytes_ + bytes > staging_bytes) dma_.run();
  staged_bytes_ += bytes;
  return std::span(staging_).subspan(staged_bytes_ - bytes, bytes);
}

}  // namespace aesbench::fpga
