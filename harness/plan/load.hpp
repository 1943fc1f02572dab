#pragma once

#include <memory>
#include <string>
#include <vector>

#include "aesbench/sweep.hpp"
#include "workload/workload.hpp"

namespace aesbench {

inline constexpr const char* default_sizes = "16..2^27";

// The work of one pass: a line of the table.
struct Load {
  std::shared_ptr<const Workload> workload;  // null for a plain size
  std::uint64_t bytes = 0;                   // as asked for, before any rounding to blocks
  std::uint64_t keys = 1;
  std::uint64_t burst = 1;
  std::uint64_t messages = 1;

  bool is_plain() const { return workload == nullptr; }
  std::uint64_t shortest() const { return is_plain() ? bytes : workload->lengths.shortest(); }
  std::uint64_t longest() const { return is_plain() ? bytes : workload->lengths.longest(); }

  // What a Pass of it takes, if each message has that many bytes of IV and additional data.
  std::uint64_t pass_memory(std::uint64_t header_bytes) const;

  // "4 KiB", or "esp-imix keys=1024 burst=32".
  std::string label() const;

  // Empty if the cipher can take each message; otherwise why not.
  std::string why_unfit(Cipher cipher, std::size_t iv_bytes, std::size_t tag_bytes) const;
};

// By size or workload, then keys, burst and messages. `message_settings` are those of the plan's
// series. Throws InputError.
std::vector<Load> plan_loads(const PlanOptions& options,
                             const std::vector<Settings>& message_settings,
                             std::uint64_t most_depth);

// Counts from 1 to `most`, in lists and ranges; sorted.
std::vector<std::uint64_t> parse_counts(std::string_view option,
                                        const std::vector<std::string>& lists, std::uint64_t most);

}  // namespace aesbench
