#include "workload/capture/packet.hpp"

#include <algorithm>

namespace aesbench {
namespace {

constexpr std::size_t ipv4_header_bytes = 20;
constexpr std::size_t ipv6_header_bytes = 40;
constexpr std::size_t udp_header_bytes = 8;
constexpr std::size_t least_tcp_header_bytes = 20;
constexpr std::uint64_t max_packet_bytes = 1 << 20;  // Linux's BIG TCP ends at 512 KiB

enum OtherProtocol : unsigned {
  hop_by_hop_header = 0,
  ipv4_tunnel = 4,
  ipv6_tunnel = 41,
  routing_header = 43,
  fragment_header = 44,
  gre_tunnel = 47,
  authentication_header = 51,
  no_next_header = 59,
  destination_header = 60,
};

// The fields of a packet, by their offset in it.
struct PacketFields {
  std::optional<std::uint32_t> operator()(std::size_t offset, std::size_t bytes) const {
    return field_at(frame.captured, start + offset, bytes);
  }

  const Frame& frame;
  std::size_t start;
};

void read_ipv4(const PacketFields& field, Packet& packet) {
  packet.header_bytes =
      std::max<std::size_t>(4 * (field(0, 1).value_or(0) & 15), ipv4_header_bytes);
  packet.bytes = field(2, 2).value_or(0);
  packet.fragment_id = field(4, 2).value_or(0);
  const std::uint32_t fragment = field(6, 2).value_or(0);
  packet.more_fragments = (fragment & 0x2000) != 0;
  packet.fragment_offset = 8 * (fragment & 0x1fff);
  packet.protocol = field(9, 1);
}

// False once the protocol is not one of IPv6's extension headers.
bool skip_extension(const PacketFields& field, Packet& packet) {
  const std::size_t at = packet.header_bytes;
  const std::size_t units = field(at + 1, 1).value_or(0);
  switch (packet.protocol.value_or(no_next_header)) {
    case hop_by_hop_header:
    case routing_header:
    case destination_header:
      packet.header_bytes += 8 * (units + 1);
      break;
    case authentication_header:
      packet.header_bytes += 4 * (units + 2);
      break;
    case fragment_header:
      packet.fragment_offset = field(at + 2, 2).value_or(0) & 0xfff8;
      packet.more_fragments = (field(at + 2, 2).value_or(0) & 1) != 0;
      packet.fragment_id = field(at + 4, 4).value_or(0);
      packet.header_bytes += 8;
      break;
    default:
      return false;
  }
  packet.protocol = field(at, 1);
  return packet.fragment_offset == 0;
}

void read_ipv6(const PacketFields& field, Packet& packet) {
  constexpr std::uint32_t jumbo_option = 0xc204;
  packet.header_bytes = ipv6_header_bytes;
  packet.protocol = field(6, 1);
  const std::uint32_t payload_bytes = field(4, 2).value_or(0);
  if (payload_bytes > 0 || packet.protocol == no_next_header) {
    packet.bytes = ipv6_header_bytes + payload_bytes;
  } else if (packet.protocol == hop_by_hop_header &&
             field(ipv6_header_bytes + 2, 2) == jumbo_option) {
    packet.offload_only_bytes = 8;
  }
  while (skip_extension(field, packet)) continue;
}

// What an IP-in-IP, GRE, VXLAN or Geneve packet carries.
LinkPayload tunnelled_payload(const Frame& frame, const Packet& packet) {
  const std::size_t at = packet.start + packet.header_bytes;
  const PacketFields field{frame, at};
  if (packet.protocol == ipv4_tunnel) return {LinkPayload::Kind::ipv4, at};
  if (packet.protocol == ipv6_tunnel) return {LinkPayload::Kind::ipv6, at};
  if (packet.protocol == gre_tunnel) {
    // A checksum, a key and a sequence number take four bytes each.
    const std::size_t options = __builtin_popcount(field(0, 1).value_or(0) & 0xb0);
    return payload_of_ether_type(frame, field(2, 2), at + 4 + 4 * options);
  }
  if (packet.protocol != Packet::udp) return {};
  constexpr std::uint32_t vxlan_port = 4789, linux_vxlan_port = 8472, geneve_port = 6081;
  const std::uint32_t port = field(2, 2).value_or(0);
  const std::size_t inner = at + udp_header_bytes + 8;
  if (port == vxlan_port || port == linux_vxlan_port) {
    return payload_of_ether_type(frame, bridged_ethernet_type, inner);
  }
  if (port != geneve_port) return {};
  const std::size_t options = field(udp_header_bytes, 1).value_or(0) & 0x3f;
  return payload_of_ether_type(frame, field(udp_header_bytes + 2, 2), inner + 4 * options);
}

std::optional<std::size_t> end_of_transport_header(const Frame& frame, const Packet& packet) {
  const std::size_t at = packet.start + packet.header_bytes;
  if (packet.protocol == Packet::udp) return at + udp_header_bytes;
  // Where the snap length hides the protocol, TCP is by far the likeliest.
  if (packet.protocol.value_or(Packet::tcp) != Packet::tcp) return std::nullopt;
  const std::size_t words = field_at(frame.captured, at + 12, 1).value_or(0) >> 4;
  return at + std::max(4 * words, least_tcp_header_bytes);
}

// As far as they were captured.
std::string bytes_at(const Frame& frame, std::size_t start, std::size_t count) {
  const Bytes rest = frame.captured.subspan(std::min(start, frame.captured.size()));
  return {rest.begin(), rest.begin() + std::min(count, rest.size())};
}

std::string addresses_of(const Frame& frame, const Packet& packet) {
  return packet.is_ipv6 ? bytes_at(frame, packet.start + 8, 32)
                        : bytes_at(frame, packet.start + 12, 8);
}

}  // namespace

std::optional<Packet> read_packet(const Frame& frame, const LinkPayload& payload) {
  if (!payload.is_ip() || frame.sent_bytes < payload.start + ipv4_header_bytes) return std::nullopt;
  Packet packet;
  packet.start = payload.start;
  packet.is_ipv6 = payload.kind == LinkPayload::Kind::ipv6;
  (packet.is_ipv6 ? read_ipv6 : read_ipv4)({frame, payload.start}, packet);
  // Only the IP header knows nothing of a link's padding and checksum, so the frame comes second.
  packet.length_is_inferred = packet.bytes == 0;
  if (packet.length_is_inferred) packet.bytes = frame.sent_bytes - payload.start;
  if (packet.bytes < packet.header_bytes || packet.bytes > max_packet_bytes) return std::nullopt;
  return packet;
}

std::optional<std::uint64_t> esp_bytes_in_udp(const Frame& frame, const Packet& packet) {
  constexpr std::uint32_t port = 4500;
  const PacketFields field{frame, packet.start + packet.header_bytes};
  if (packet.protocol != Packet::udp || packet.fragment_offset > 0) return std::nullopt;
  if (field(0, 2) != port && field(2, 2) != port) return std::nullopt;
  // IKE has zeros in the place of the SPI, and a keep-alive is one byte.
  const std::uint32_t datagram_bytes = field(4, 2).value_or(0);
  if (field(udp_header_bytes, 4) == 0U || datagram_bytes < udp_header_bytes + 4)
    return std::nullopt;
  return datagram_bytes - udp_header_bytes;
}

std::optional<std::size_t> repeated_header_bytes(const Frame& frame, const Packet& packet) {
  if (packet.is_fragment()) return std::nullopt;
  const std::optional<Packet> inner = read_packet(frame, tunnelled_payload(frame, packet));
  const auto end = end_of_transport_header(frame, inner.value_or(packet));
  if (!end) return std::nullopt;
  return *end - packet.start;
}

std::string flow_key(const Frame& frame, const Packet& packet) {
  constexpr unsigned sctp = 132;
  const std::size_t at = packet.start + packet.header_bytes;
  if (packet.fragment_offset > 0) return addresses_of(frame, packet);
  if (packet.protocol == Packet::esp) return bytes_at(frame, at, 4);
  if (esp_bytes_in_udp(frame, packet)) return bytes_at(frame, at + udp_header_bytes, 4);
  const unsigned protocol = packet.protocol.value_or(no_next_header);
  const bool has_ports = protocol == Packet::tcp || protocol == Packet::udp || protocol == sctp;
  return addresses_of(frame, packet) + static_cast<char>(protocol) +
         bytes_at(frame, at, has_ports ? 4 : 0);
}

std::string datagram_key(const Frame& frame, const Packet& packet) {
  return addresses_of(frame, packet) + std::to_string(packet.fragment_id);
}

std::string packet_key(const Frame& frame, const Packet& packet) {
  // With a link's header, this still fits the snap length of 96 that is common for IPv4.
  constexpr std::size_t payload_bytes = 32;
  std::string key =
      bytes_at(frame, packet.start,
               std::min<std::size_t>(packet.bytes, packet.header_bytes + payload_bytes));
  const auto clear = [&](std::size_t offset, std::size_t count) {
    for (std::size_t i = offset; i < std::min(offset + count, key.size()); ++i) key[i] = 0;
  };
  // A router lowers the hop count, and a driver may fill in a checksum.
  clear(packet.is_ipv6 ? 7 : 8, 1);
  if (!packet.is_ipv6) clear(10, 2);
  if (packet.protocol == Packet::tcp) clear(packet.header_bytes + 16, 2);
  if (packet.protocol == Packet::udp) clear(packet.header_bytes + 6, 2);
  return key;
}

}  // namespace aesbench
