// The frames of a capture file, in either format.
#pragma once

#include <cstdio>
#include <functional>
#include <optional>

#include "aesbench/cipher.hpp"
#include "system/input_file.hpp"

namespace aesbench {

// In two parts, since a double that holds the date has no room for nanoseconds.
struct Timestamp {
  double whole_seconds = 0;
  double fraction = 0;

  double since(const Timestamp& origin) const {
    return (whole_seconds - origin.whole_seconds) + (fraction - origin.fraction);
  }
};

struct Frame {
  unsigned link_type = 0;  // as tcpdump.org numbers them
  Bytes captured;
  std::uint64_t sent_bytes = 0;
  std::optional<std::uint32_t> interface = {};  // only where the file has several
  std::optional<Timestamp> time = {};
};

using VisitFrame = std::function<void(const Frame&)>;

// A program that was killed leaves half a frame at the end.
enum class Ending { whole, cut_short };

// These throw InputError for a damaged file.
Ending read_pcap(InputFile& file, const VisitFrame& visit);
Ending read_pcapng(std::FILE* stream, const VisitFrame& visit);

// A snap length may cut a frame anywhere, so every field may be missing.
inline std::optional<std::uint32_t> field_at(Bytes captured, std::size_t offset,
                                             std::size_t bytes) {
  if (offset + bytes > captured.size()) return std::nullopt;
  std::uint32_t value = 0;
  for (const std::uint8_t byte : captured.subspan(offset, bytes)) value = value << 8 | byte;
  return value;
}

}  // namespace aesbench
