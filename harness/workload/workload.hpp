#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pass/pass_shape.hpp"
#include "workload/lengths.hpp"

namespace aesbench {

// What --workload names: a preset, a mix or a file.
struct Workload {
  std::string name;  // for the `workload` column
  Lengths lengths;
  bool in_order = false;  // it is not shuffled, and has its own count of messages
  Cipher cipher = {Mode::gcm, 128};
  std::size_t aad_bytes = 0;
  std::uint64_t sector_step = 0;  // as in PassShape
  std::string note = {};          // for each row
  std::string how_read = {};      // of a file, for the table's heading
  bool is_capture = false;

  // Of a disk trace: the sectors in each request. `lengths` then has just the sector's.
  std::vector<std::uint32_t> requests = {};
  // Of a capture, if they were wanted: each message's flow, numbered as they first appear.
  std::vector<std::uint32_t> flows = {};
  // If the file has times and they were wanted: the seconds before each message, or each request.
  // The first is the mean of the others, so that the file can repeat.
  std::vector<float> recorded_gaps = {};

  bool is_disk_trace() const { return !requests.empty(); }
};

// How to read a file.
struct HowToRead {
  std::uint64_t mtu = 1500;          // of a capture's wire
  std::uint64_t sector_bytes = 512;  // of a disk trace
  bool wants_flows = false;
  bool wants_times = false;
};

// Throws InputError.
Workload find_workload(const std::string& name, const HowToRead& reading = {});

// All of a workload in order, though of a disk trace only the requests in its first 256 MiB. Of a
// mix, the fewest from `least` up that give whole bursts, 1 MiB and nearly the mix's mean length.
std::uint64_t default_messages(const Workload& workload, std::uint64_t burst, std::uint64_t least);

// The first message of each request among so many messages of a disk trace, which may repeat. A
// request of more than `longest` messages counts as several.
std::vector<std::size_t> starts_of_requests(const Workload& workload, std::uint64_t messages,
                                            std::uint64_t longest = UINT64_MAX);

// The lengths as asked for, shuffled unless they are in order. Keys are dealt round, then shuffled.
std::vector<MessageShape> deal_messages(const Workload& workload, std::size_t messages,
                                        std::size_t keys, std::uint64_t seed);

}  // namespace aesbench
