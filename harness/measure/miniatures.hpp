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

// `waves` runs of `wave` messages, each run of one length. They have the burst's spread of lengths.
Messages even_waves_of(MessageSpan burst, std::size_t waves, std::size_t wave, Cipher cipher);

// Every message, at `share` of its length, but at least a block.
Messages shrunk(MessageSpan burst, double share, Cipher cipher);

// Deals the miniature its share of the burst's distinct keys.
void deal_share_of_keys(Messages& miniature, MessageSpan burst);

}  // namespace aesbench
