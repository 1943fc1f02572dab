#include "workload/capture/traffic.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "aesbench/error.hpp"
#include "api/text.hpp"
#include "workload/gaps.hpp"

namespace aesbench {
namespace {

// RFC 4106: the SPI and the sequence number are the additional data, and then come the IV, what is
// encrypted, and the tag.
constexpr std::size_t esp_aad_bytes = 8;
constexpr std::size_t esp_iv_bytes = 8;
constexpr std::size_t esp_tag_bytes = 16;

// RFC 4303: the packet, a pad length and a next header, padded to four bytes.
std::uint64_t wrapped_in_esp(std::uint64_t ip_bytes) { return (ip_bytes + 2 + 3) / 4 * 4; }

}  // namespace

bool Sightings::is_repeat(const Frame& frame, const Packet& packet) {
  // A capturing program may write one interface's frames a fraction of a second after another's.
  constexpr std::size_t remembered_packets = 1 << 16;
  const Bytes cooked = cooked_header(frame);
  if (!frame.interface && cooked.empty()) return false;

  const std::hash<std::string> hash;
  const std::size_t place =
      hash(std::string(cooked.begin(), cooked.end())) + frame.interface.value_or(0);
  const auto [entry, is_new] = by_packet_.try_emplace(hash(packet_key(frame, packet)));
  Seen& seen = entry->second;
  const bool repeat = ++seen.times_by_place[place] <= seen.most_times;
  if (!repeat) ++seen.most_times;

  if (is_new) oldest_first_.push_back(entry->first);
  if (oldest_first_.size() > remembered_packets) {
    by_packet_.erase(oldest_first_.front());
    oldest_first_.pop_front();
  }
  return repeat;
}

void Traffic::add(const Frame& frame) {
  const LinkPayload payload = payload_of(frame);
  const std::optional<Packet> packet = read_packet(frame, payload);
  if (!packet) return leave_out(frame, payload.kind);
  if (sightings_.is_repeat(frame, *packet)) {
    ++census_.repeats;
    return;
  }
  if (packet->length_is_inferred) ++census_.inferred;
  if (reading_.wants_flows) flows_.see(frame, *packet);
  const std::uint64_t messages_before = lengths_.count();
  if (!take_as_esp(frame, *packet)) add_clear(frame, *packet);
  note_flow_and_time(frame, lengths_.count() - messages_before);
}

void Traffic::note_flow_and_time(const Frame& frame, std::uint64_t new_messages) {
  if (new_messages == 0) return;
  if (reading_.wants_flows) {
    flow_of_message_.insert(flow_of_message_.end(), new_messages, flows_.number());
  }
  if (!reading_.wants_times || !frame.time) return;
  if (!first_time_) first_time_ = frame.time;
  time_of_message_.insert(time_of_message_.end(), new_messages, frame.time->since(*first_time_));
}

void Traffic::leave_out(const Frame& frame, LinkPayload::Kind kind) {
  switch (kind) {
    case LinkPayload::Kind::cut_off:
      ++census_.cut_off;
      break;
    case LinkPayload::Kind::hidden_wifi:
      ++census_.hidden_wifi;
      break;
    case LinkPayload::Kind::unknown_link:
      ++census_.unknown_link;
      census_.unknown_link_type = frame.link_type;
      break;
    default:
      ++census_.not_ip;
  }
}

// ESP encrypts a datagram before it is fragmented, so its fragments give one message.
bool Traffic::take_as_esp(const Frame& frame, const Packet& packet) {
  if (packet.protocol == Packet::esp) {
    const std::uint64_t end = packet.fragment_offset + packet.bytes - packet.header_bytes;
    if (!packet.more_fragments) add_esp(end);
    return true;
  }
  if (const std::optional<std::uint64_t> esp_bytes = esp_bytes_in_udp(frame, packet)) {
    add_esp(*esp_bytes);
    if (packet.more_fragments) esp_datagrams_.insert(datagram_key(frame, packet));
    return true;
  }
  if (packet.fragment_offset == 0) return false;
  const std::string key = datagram_key(frame, packet);
  return packet.more_fragments ? esp_datagrams_.contains(key) : esp_datagrams_.erase(key) > 0;
}

void Traffic::add_esp(std::uint64_t esp_bytes) {
  constexpr std::size_t overhead = esp_aad_bytes + esp_iv_bytes + esp_tag_bytes;
  if (esp_bytes <= overhead) {
    ++census_.short_esp;
    return;
  }
  ++census_.esp;
  lengths_.append(esp_bytes - overhead);
}

// With offloading, a capture shows many packets as one, with one set of headers.
void Traffic::add_clear(const Frame& frame, const Packet& packet) {
  // The network under a tunnel has room for its headers, so a packet a little over is a real one.
  constexpr std::uint64_t room_for_a_tunnel = 128;
  const bool is_tcp = packet.protocol.value_or(Packet::tcp) == Packet::tcp;
  const bool too_long = packet.bytes > reading_.mtu + (is_tcp ? 0 : room_for_a_tunnel);
  const auto repeated = too_long ? repeated_header_bytes(frame, packet) : std::nullopt;
  // Headers that fill half of a packet are no real ones, and would multiply it out of measure.
  if (!repeated || *repeated > reading_.mtu / 2)
    return lengths_.append(wrapped_in_esp(packet.bytes));
  ++census_.offloaded;
  const std::uint64_t header_bytes = *repeated - packet.offload_only_bytes;
  for (std::uint64_t left = packet.bytes - *repeated; left > 0;) {
    const std::uint64_t segment = std::min(left, reading_.mtu - header_bytes);
    lengths_.append(wrapped_in_esp(header_bytes + segment));
    left -= segment;
  }
}

std::string Traffic::note(Ending ending) const {
  std::vector<std::string> remarks;
  const auto remark = [&](const char* before, std::uint64_t count, const char* thing,
                          const std::string& after) {
    if (count > 0) remarks.push_back(fmt::format("{} {} {}", before, counted(count, thing), after));
  };
  if (ending == Ending::cut_short) {
    remarks.emplace_back("the file is cut short, so only its whole frames were read");
  }
  remark("left out", census_.not_ip, "frame", "without an IP packet");
  remark("left out", census_.cut_off, "frame", "captured too short to show a type");
  remark("left out", census_.hidden_wifi, "Wi-Fi frame", "with encrypted or aggregated contents");
  remark("left out", census_.unknown_link, "frame",
         fmt::format("of a link type that aesbench does not read (number {})",
                     census_.unknown_link_type));
  remark("left out", census_.repeats, "packet", "already seen on another interface");
  remark("left out", census_.short_esp, "ESP packet", "too short for GCM");
  remark("took the frame's length, without its link header, for", census_.inferred, "packet",
         "with no IP length");
  remark("cut", census_.offloaded, "offloaded packet",
         fmt::format("to an MTU of {} B (message.mtu)", reading_.mtu));
  remark("assumed that the ESP in", census_.esp, "packet",
         fmt::format("has {} B of IV and {} B of tag", esp_iv_bytes, esp_tag_bytes));
  return fmt::to_string(fmt::join(remarks, "; "));
}

Workload Traffic::finish(Ending ending) {
  const std::string remarks = note(ending);
  if (lengths_.count() == 0) {
    throw InputError(remarks.empty() ? "it is empty: it holds no packets"
                                     : "it holds no IPv4 or IPv6 packet: " + remarks);
  }
  if (time_of_message_.size() < lengths_.count()) time_of_message_.clear();
  return {.name = "",
          .lengths = std::move(lengths_),
          .in_order = true,
          .aad_bytes = esp_aad_bytes,
          .note = remarks,
          .is_capture = true,
          .flows = std::move(flow_of_message_),
          .recorded_gaps = gaps_between(std::move(time_of_message_))};
}

}  // namespace aesbench
