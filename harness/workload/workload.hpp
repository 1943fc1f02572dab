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
};

// `mtu` is that of a capture's wire. Throws InputError.
Workload find_workload(const std::string& name, std::uint64_t mtu);

// All of a workload in order. Of a mix, the fewest from `least` up that give whole bursts, 1 MiB
// and nearly the mix's mean length.
std::uint64_t default_messages(const Workload& workload, std::uint64_t burst, std::uint64_t least);

// The lengths as asked for, shuffled unless they are in order. Keys are dealt round, then shuffled.
std::vector<MessageShape> deal_messages(const Workload& workload, std::size_t messages,
                                        std::size_t keys, std::uint64_t seed);

}  // namespace aesbench
