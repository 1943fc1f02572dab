// Small bursts that stand in for one that is too large to simulate.
#pragma once

#include <span>
#include <vector>

#include "pass/pass_shape.hpp"

namespace aesbench {

using Messages = std::vector<MessageShape>;
using MessageSpan = std::span<const MessageShape>;

// `count` messages with the burst's spread of lengths, and its mean. Keys and order follow the
// burst's start.
Messages miniature_of(MessageSpan burst, std::size_t count, Cipher cipher);

// Each message keeps its first `kept_bytes`, and `share` of the rest. It loses only whole blocks.
Messages shrunk(MessageSpan burst, std::size_t kept_bytes, double share);

// Deals the miniature its share of the burst's distinct keys.
void deal_share_of_keys(Messages& miniature, MessageSpan burst);

}  // namespace aesbench
