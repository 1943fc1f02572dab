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
  bool from_file = false;  // it keeps its order, and has its own count of messages
  Cipher cipher = {Mode::gcm, 128};
  std::size_t gcm_aad_bytes = 0;
  std::uint64_t sector_step = 0;  // as in PassShape
  std::string note = {};          // for each row
};

// Throws InputError.
Workload find_workload(const std::string& name);

// A file's own messages; otherwise the fewest that give whole bursts, 1 MiB and one for each key.
std::uint64_t default_messages(const Workload& workload, std::uint64_t burst, std::uint64_t keys);

// The lengths as asked for, shuffled unless they are a file's. Keys are dealt round, then shuffled.
std::vector<MessageShape> deal_messages(const Workload& workload, std::size_t messages,
                                        std::size_t keys, std::uint64_t seed);

}  // namespace aesbench
