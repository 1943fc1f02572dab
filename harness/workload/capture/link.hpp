// Finds the IP packet in a frame.
#pragma once

#include "workload/capture/frame.hpp"

namespace aesbench {

struct LinkPayload {
  enum class Kind {
    ipv4,
    ipv6,
    other,
    cut_off,      // too little was captured to tell
    hidden_wifi,  // encrypted, or several packets in one frame
    unknown_link,
  };

  bool is_ip() const { return kind == Kind::ipv4 || kind == Kind::ipv6; }

  Kind kind = Kind::other;
  std::size_t start = 0;  // of an IP packet, which the snap length may have cut off
};

LinkPayload payload_of(const Frame& frame);

// For what a tunnel carries from `start` on.
LinkPayload payload_of_ether_type(const Frame& frame, std::optional<std::uint32_t> type,
                                  std::size_t start);
inline constexpr std::uint32_t bridged_ethernet_type = 0x6558;

// Linux's header for `-i any`, which tells interfaces apart as far as it can. Otherwise empty.
Bytes cooked_header(const Frame& frame);

}  // namespace aesbench
