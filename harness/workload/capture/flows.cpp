#include "workload/capture/flows.hpp"

#include <fmt/format.h>

#include "aesbench/burst.hpp"

namespace aesbench {

void Flows::see(const Frame& frame, const Packet& packet) {
  latest_ = flow_key(frame, packet);
  if (!packet.is_fragment()) return;
  const std::string datagram = datagram_key(frame, packet);
  if (packet.fragment_offset == 0) flow_of_datagram_[datagram] = latest_;
  const auto known = flow_of_datagram_.find(datagram);
  if (known == flow_of_datagram_.end()) return;
  latest_ = known->second;
  if (!packet.more_fragments) flow_of_datagram_.erase(known);
}

std::uint32_t Flows::number() {
  const std::uint32_t number = numbers_.try_emplace(latest_, numbers_.size()).first->second;
  if (number < max_keys) return number;
  throw InputError(fmt::format("it has more flows than the limit of {} keys", max_keys));
}

}  // namespace aesbench
