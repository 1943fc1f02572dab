#include "workload/frame.hpp"

namespace aesbench {
namespace {

constexpr unsigned ipv4_type = 0x0800;
constexpr unsigned ipv6_type = 0x86dd;
constexpr std::size_t vlan_tag_bytes = 4;
constexpr std::size_t ipv4_header_bytes = 20;
constexpr std::size_t ipv6_header_bytes = 40;
constexpr std::uint8_t no_next_header = 59;

bool is_vlan(unsigned type) { return type == 0x8100 || type == 0x88a8 || type == 0x9100; }

std::optional<unsigned> big_endian_at(Bytes captured, std::size_t offset) {
  if (offset + 2 > captured.size()) return std::nullopt;
  return captured[offset] << 8 | captured[offset + 1];
}

// Takes the tags of any VLANs into `header_bytes`.
std::optional<unsigned> type_of(const Link& link, Bytes captured, std::size_t& header_bytes) {
  if (!link.type_offset) {
    if (captured.size() <= header_bytes) return std::nullopt;
    const int version = captured[header_bytes] >> 4;
    return version == 4 ? ipv4_type : version == 6 ? ipv6_type : 0;
  }
  std::optional<unsigned> type = big_endian_at(captured, *link.type_offset);
  for (; type && is_vlan(*type); header_bytes += vlan_tag_bytes) {
    type = big_endian_at(captured, header_bytes + 2);
  }
  return type;
}

// From the IP header, which knows nothing of a link's padding or checksum. Zero if it does not say.
std::uint64_t stated_length(unsigned type, Bytes captured, std::size_t start) {
  if (type == ipv4_type) return big_endian_at(captured, start + 2).value_or(0);
  const unsigned payload = big_endian_at(captured, start + 4).value_or(0);
  const bool truly_empty = start + 6 < captured.size() && captured[start + 6] == no_next_header;
  return payload > 0 || truly_empty ? ipv6_header_bytes + payload : 0;
}

}  // namespace

Frame read_frame(const Link& link, Bytes captured, std::uint64_t sent_bytes) {
  std::size_t header_bytes = link.header_bytes;
  const std::optional<unsigned> type = type_of(link, captured, header_bytes);
  if (!type) return {captured.size() < sent_bytes ? Frame::Kind::cut_short : Frame::Kind::other};
  const bool is_ip = *type == ipv4_type || *type == ipv6_type;
  if (!is_ip || sent_bytes < header_bytes + ipv4_header_bytes) return {Frame::Kind::other};

  const std::uint64_t stated = stated_length(*type, captured, header_bytes);
  if (stated == 0) return {Frame::Kind::ip_by_frame_length, sent_bytes - header_bytes};
  if (stated < ipv4_header_bytes) return {Frame::Kind::other};
  return {Frame::Kind::ip, stated};
}

}  // namespace aesbench
