// Finds the IP packet in a captured frame.
#pragma once

#include <optional>

#include "aesbench/cipher.hpp"

namespace aesbench {

struct Link {
  std::size_t header_bytes = 0;
  // Where the EtherType stands. Without one, the packet's own version tells what it is.
  std::optional<std::size_t> type_offset = {};
};

inline constexpr Link ethernet_link{14, 12};
inline constexpr Link cooked_link{16, 14};
inline constexpr Link cooked2_link{20, 0};
inline constexpr Link loopback_link{4};
inline constexpr Link raw_link{0};

struct Frame {
  enum class Kind {
    ip,
    ip_by_frame_length,  // its length field is cut off, or zero, as under segmentation offload
    other,
    cut_short,  // too little was captured to tell
  };
  static constexpr std::size_t kinds = 4;

  Kind kind = Kind::other;
  std::uint64_t ip_bytes = 0;  // as sent
};

Frame read_frame(const Link& link, Bytes captured, std::uint64_t sent_bytes);

}  // namespace aesbench
