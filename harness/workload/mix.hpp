#pragma once

#include <string_view>
#include <vector>

#include "workload/workload.hpp"

namespace aesbench {

struct MixPart {
  std::uint64_t bytes = 0;
  std::uint64_t weight = 1;  // in messages

  bool operator==(const MixPart&) const = default;
};

using Mix = std::vector<MixPart>;

// "SIZExWEIGHT+...", where a weight of 1 may be left out. Throws InputError.
Mix parse_mix(std::string_view text);

// The one spelling, such as "64x7+4096x1".
std::string to_string(const Mix& mix);

// The same proportions in the fewest messages, or as nearly as `most_messages` can hold them.
Mix scaled_to_at_most(const Mix& mix, std::uint64_t most_messages);

// Its lengths are spread evenly, so a pass that ends anywhere in them keeps the proportions.
Workload workload_of(const Mix& mix);

}  // namespace aesbench
