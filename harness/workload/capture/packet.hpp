// What the headers of an IP packet say.
#pragma once

#include <string>

#include "workload/capture/link.hpp"

namespace aesbench {

struct Packet {
  enum Protocol : unsigned { tcp = 6, udp = 17, esp = 50 };

  bool is_fragment() const { return fragment_offset > 0 || more_fragments; }

  std::size_t start = 0;  // in the frame
  bool is_ipv6 = false;
  std::uint64_t bytes = 0;             // as sent
  bool length_is_inferred = false;     // from the frame's: its own is cut off, or zero
  std::size_t header_bytes = 0;        // with IPv6's extensions
  std::size_t offload_only_bytes = 0;  // of those, what no wire carries
  std::optional<unsigned> protocol;    // unless the snap length cut it off
  std::uint32_t fragment_offset = 0;
  bool more_fragments = false;
  std::uint32_t fragment_id = 0;
};

// Nothing if the lengths cannot be an IP packet's.
std::optional<Packet> read_packet(const Frame& frame, const LinkPayload& payload);

// The bytes of ESP, from its SPI on, if the packet begins a UDP datagram that holds it (RFC 3948).
std::optional<std::uint64_t> esp_bytes_in_udp(const Frame& frame, const Packet& packet);

// The headers that offloading repeats in each packet that it makes of this one: up to the end of
// TCP's or UDP's, through any tunnel. Nothing for a packet that is never offloaded.
std::optional<std::size_t> repeated_header_bytes(const Frame& frame, const Packet& packet);

// What the packets of one flow share: ESP's SPI; or else the addresses, the protocol and the ports.
// A fragment after the first has only the addresses.
std::string flow_key(const Frame& frame, const Packet& packet);

// What the fragments of one datagram share.
std::string datagram_key(const Frame& frame, const Packet& packet);

// The packet's first bytes, without those that change on its way through a host.
std::string packet_key(const Frame& frame, const Packet& packet);

}  // namespace aesbench
