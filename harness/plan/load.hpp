#pragma once

#include <memory>
#include <string>
#include <vector>

#include "aesbench/sweep.hpp"
#include "plan/offer.hpp"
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
  bool keyed_by_flow = false;
  std::optional<Offer> offer = {};  // without one, bursts run back to back

  bool is_plain() const { return workload == nullptr; }
  std::uint64_t shortest() const { return is_plain() ? bytes : workload->lengths.shortest(); }
  std::uint64_t longest() const { return is_plain() ? bytes : workload->lengths.longest(); }

  // The same workload and keys, without the offer. Throws InputError.
  Load in_another_pass(std::uint64_t new_burst, std::uint64_t new_messages) const;

  std::uint64_t bursts() const;
  double mean_bytes() const { return static_cast<double>(bytes) / static_cast<double>(messages); }
  std::optional<double> offered_messages_per_second() const;

  // What tells it from other loads and has no column, for `settings`.
  std::vector<std::string> setting_pairs() const;

  // What a Pass of it takes, if each message has that many bytes of IV and additional data.
  std::uint64_t pass_memory(std::uint64_t header_bytes) const;

  // "4 KiB", or "esp-imix keys=1024 burst=32".
  std::string label() const;

  // Empty if the cipher can take each message; otherwise why not.
  std::string why_unfit(Cipher cipher, std::size_t iv_bytes, std::size_t tag_bytes) const;
};

// Enough messages for each key to have one, and for filling and draining the bursts in flight to
// count for little.
std::uint64_t default_pass(const Workload& workload, std::uint64_t keys, std::uint64_t burst,
                           std::uint64_t depth);

// By size or workload, then keys, burst, messages and rate. `message_settings` are those of the
// plan's series. Throws InputError.
std::vector<Load> plan_loads(const PlanOptions& options,
                             const std::vector<Settings>& message_settings,
                             std::uint64_t most_depth);

// Counts from 1 to `most`, in lists and ranges; sorted.
std::vector<std::uint64_t> parse_counts(std::string_view option,
                                        const std::vector<std::string>& lists, std::uint64_t most);

}  // namespace aesbench
