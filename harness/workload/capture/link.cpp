#include "workload/capture/link.hpp"

#include <algorithm>

namespace aesbench {
namespace {

using Payload = LinkPayload::Kind;

enum LinkType : unsigned {
  bsd_loopback_link = 0,
  ethernet_link = 1,
  ppp_link = 9,
  libpcap_raw_link = 12,
  openbsd_raw_link = 14,
  ppp_hdlc_link = 50,
  pppoe_link = 51,
  raw_link = 101,
  cisco_hdlc_link = 104,
  wifi_link = 105,
  openbsd_loopback_link = 108,
  cooked_link = 113,
  radiotap_link = 127,
  ppp_with_direction_link = 204,
  ipv4_link = 228,
  ipv6_link = 229,
  nflog_link = 239,
  cooked2_link = 276,
};

constexpr std::size_t cooked_bytes = 16;
constexpr std::size_t cooked2_bytes = 20;
constexpr std::size_t pppoe_bytes = 6;
constexpr std::size_t snap_header_bytes = 8;

// Each function takes the offset of one layer, and goes on to the next.
class Layers {
 public:
  explicit Layers(const Frame& frame) : frame_(frame) {}

  LinkPayload link() {
    switch (frame_.link_type) {
      case ethernet_link:
        return ethernet(0);
      case cooked_link:
        return ether_type(field(14, 2), cooked_bytes);
      case cooked2_link:
        return ether_type(field(0, 2), cooked2_bytes);
      case cisco_hdlc_link:
        return ether_type(field(2, 2), 4);
      case bsd_loopback_link:
      case openbsd_loopback_link:
        return bare_ip(4);
      case raw_link:
      case libpcap_raw_link:
      case openbsd_raw_link:
      case ipv4_link:
      case ipv6_link:
        return bare_ip(0);
      case ppp_link:
      case ppp_hdlc_link:
        return ppp(0);
      case ppp_with_direction_link:
        return ppp(1);
      case pppoe_link:
        return ppp(pppoe_bytes);
      case wifi_link:
        return wifi(0);
      case radiotap_link:
        return radiotap();
      case nflog_link:
        return nflog();
      default:
        return {Payload::unknown_link};
    }
  }

  LinkPayload ether_type(std::optional<std::uint32_t> type, std::size_t at) {
    constexpr int most_layers = 16;
    constexpr std::uint32_t longest_ethernet_payload = 1500;
    if (!type) return missing();
    if (++layers_ > most_layers) return {};
    switch (*type) {
      case 0x0800:
        return {Payload::ipv4, at};
      case 0x86dd:
        return {Payload::ipv6, at};
      case 0x8100:
      case 0x88a8:
      case 0x9100:
      case 0x9200:  // VLANs
        return ether_type(field(at + 2, 2), at + 4);
      case 0x8847:
      case 0x8848:
        return mpls(at);
      case 0x8864:
        return ppp(at + pppoe_bytes);
      case bridged_ethernet_type:
        return ethernet(at);
      default:
        return *type <= longest_ethernet_payload ? snap_header(at) : LinkPayload{};
    }
  }

 private:
  std::optional<std::uint32_t> field(std::size_t at, std::size_t bytes) const {
    return field_at(frame_.captured, at, bytes);
  }

  LinkPayload missing() const {
    return {frame_.captured.size() < frame_.sent_bytes ? Payload::cut_off : Payload::other};
  }

  LinkPayload ethernet(std::size_t at) { return ether_type(field(at + 12, 2), at + 14); }

  LinkPayload bare_ip(std::size_t at) const {
    const auto first = field(at, 1);
    if (!first) return missing();
    const unsigned version = *first >> 4;
    return {version == 4 ? Payload::ipv4 : version == 6 ? Payload::ipv6 : Payload::other, at};
  }

  bool is_snap_header(std::size_t at) const { return field(at, 3) == 0xaaaa03U; }

  LinkPayload snap_header(std::size_t at) {
    if (!field(at, 3)) return missing();
    if (!is_snap_header(at)) return {};
    return ether_type(field(at + 6, 2), at + snap_header_bytes);
  }

  // Whether an IP packet whose length fills the frame begins there. A link may pad a short one.
  bool is_whole_ip(const LinkPayload& payload) const {
    constexpr std::uint64_t most_padding = 46;
    if (!payload.is_ip()) return false;
    const bool is_ipv4 = payload.kind == Payload::ipv4;
    const auto length = field(payload.start + (is_ipv4 ? 2 : 4), 2);
    if (!length) return true;
    const std::uint64_t end = payload.start + *length + (is_ipv4 ? 0 : 40);
    return end <= frame_.sent_bytes && frame_.sent_bytes <= end + most_padding;
  }

  // Nothing names what the labels carry. It is IP, or Ethernet with or without the control word of
  // RFC 4385. An address may begin as IP or that word does, so the IP length must bear it out.
  LinkPayload mpls(std::size_t at) {
    for (bool bottom = false; !bottom; at += 4) {
      const auto label = field(at, 4);
      if (!label) return missing();
      bottom = (*label & 0x100) != 0;
    }
    if (const LinkPayload payload = bare_ip(at); is_whole_ip(payload)) return payload;
    for (const std::size_t control_word_bytes : {4, 0}) {
      const LinkPayload payload = ethernet(at + control_word_bytes);
      if (is_whole_ip(payload)) return payload;
    }
    return field(at, 1) ? LinkPayload{} : missing();
  }

  // The address and control bytes may be left out, and so may the protocol's leading zero.
  LinkPayload ppp(std::size_t at) {
    if (field(at, 2) == 0xff03U) at += 2;
    const std::size_t protocol_bytes = field(at, 1).value_or(0) % 2 == 1 ? 1 : 2;
    const auto protocol = field(at, protocol_bytes);
    if (!protocol) return missing();
    at += protocol_bytes;
    if (*protocol == 0x0281 || *protocol == 0x0283) return mpls(at);
    if (*protocol == 0x0021) return {Payload::ipv4, at};
    return {*protocol == 0x0057 ? Payload::ipv6 : Payload::other, at};
  }

  LinkPayload radiotap() {
    const auto length = field(2, 2);  // little-endian
    return length ? wifi(__builtin_bswap16(*length)) : missing();
  }

  LinkPayload wifi(std::size_t at) {
    const auto control = field(at, 2);
    if (!control) return missing();
    const bool carries_data = (*control & 0x4c00) == 0x0800;
    if (!carries_data) return {};
    const bool has_fourth_address = (*control & 0x03) == 0x03;
    const bool has_qos = (*control & 0x8000) != 0;
    const bool has_ht_control = has_qos && (*control & 0x80) != 0;
    const bool encrypted = (*control & 0x40) != 0;

    std::size_t header_bytes = has_fourth_address ? 30 : 24;
    const bool aggregated = has_qos && (field(at + header_bytes, 1).value_or(0) & 0x80) != 0;
    if (encrypted || aggregated) return {Payload::hidden_wifi};
    header_bytes += (has_qos ? 2 : 0) + (has_ht_control ? 4 : 0);
    // Some drivers pad the header to four bytes.
    if (!is_snap_header(at + header_bytes)) header_bytes = (header_bytes + 3) / 4 * 4;
    return snap_header(at + header_bytes);
  }

  // Attributes are in the byte order of the host that logged them. Every type is under 256, which
  // shows that order.
  LinkPayload nflog() const {
    constexpr unsigned payload_attribute = 9;
    for (std::size_t at = 4;;) {
      const auto head = field(at, 4);
      if (!head) return missing();
      const bool big_endian = (*head & 0x3f00) == 0;
      const unsigned length = big_endian ? *head >> 16 : __builtin_bswap16(*head >> 16);
      const unsigned type = (big_endian ? *head : *head >> 8) & 0xff;
      if (length < 4) return {};
      if (type == payload_attribute) return bare_ip(at + 4);
      at += (length + 3) / 4 * 4;
    }
  }

  const Frame& frame_;
  int layers_ = 0;
};

}  // namespace

LinkPayload payload_of(const Frame& frame) { return Layers(frame).link(); }

LinkPayload payload_of_ether_type(const Frame& frame, std::optional<std::uint32_t> type,
                                  std::size_t start) {
  return Layers(frame).ether_type(type, start);
}

Bytes cooked_header(const Frame& frame) {
  if (frame.link_type != cooked_link && frame.link_type != cooked2_link) return {};
  const std::size_t bytes = frame.link_type == cooked_link ? cooked_bytes : cooked2_bytes;
  return frame.captured.first(std::min(bytes, frame.captured.size()));
}

}  // namespace aesbench
