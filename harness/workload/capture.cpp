#include "workload/capture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pcap/pcap.h>

#include <memory>

#include "aesbench/error.hpp"
#include "workload/frame.hpp"

namespace aesbench {
namespace {

constexpr std::size_t esp_aad_bytes = 8;

// RFC 4303: the packet, a pad length and a next header, padded to four bytes.
std::uint64_t esp_bytes(std::uint64_t ip_bytes) { return (ip_bytes + 2 + 3) / 4 * 4; }

Link link_of(pcap_t* capture) {
  constexpr int openbsd_raw = 14;
  switch (const int type = pcap_datalink(capture)) {
    case DLT_EN10MB:
      return ethernet_link;
    case DLT_LINUX_SLL:
      return cooked_link;
    case DLT_LINUX_SLL2:
      return cooked2_link;
    case DLT_NULL:
    case DLT_LOOP:
      return loopback_link;
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6:
    case openbsd_raw:
      return raw_link;
    default:
      throw InputError(
          fmt::format("its link type is {}; capture Ethernet, raw IP, or with `tcpdump -i any`",
                      pcap_datalink_val_to_description_or_dlt(type)));
  }
}

// How many frames there were of each kind.
struct Census {
  std::uint64_t of(Frame::Kind kind) const { return counts[static_cast<std::size_t>(kind)]; }
  void add(Frame::Kind kind) { ++counts[static_cast<std::size_t>(kind)]; }

  std::array<std::uint64_t, Frame::kinds> counts{};
};

std::string describe(const Census& census) {
  using enum Frame::Kind;
  std::vector<std::string> remarks;
  if (census.of(other) > 0) {
    remarks.push_back(fmt::format("left out {} frame(s) that are not IP", census.of(other)));
  }
  if (census.of(cut_short) > 0) {
    remarks.push_back(fmt::format("left out {} frame(s) whose type the snap length cut off",
                                  census.of(cut_short)));
  }
  if (census.of(ip_by_frame_length) > 0) {
    remarks.push_back(fmt::format(
        "{} packet(s) show no IP length, so theirs is the frame's, less the link header",
        census.of(ip_by_frame_length)));
  }
  return fmt::to_string(fmt::join(remarks, "; "));
}

Workload read_packets(pcap_t* capture) {
  const Link link = link_of(capture);
  Workload workload{.name = "", .lengths = {}, .gcm_aad_bytes = esp_aad_bytes};
  Census census;
  for (std::uint64_t number = 1;; ++number) {
    pcap_pkthdr* header = nullptr;
    const u_char* data = nullptr;
    const int status = pcap_next_ex(capture, &header, &data);
    if (status == PCAP_ERROR_BREAK) break;
    if (status != 1) throw InputError(fmt::format("frame {}: {}", number, pcap_geterr(capture)));
    const Frame frame = read_frame(link, {data, header->caplen}, header->len);
    census.add(frame.kind);
    if (frame.ip_bytes > 0) workload.lengths.append(esp_bytes(frame.ip_bytes));
  }
  workload.note = describe(census);
  if (workload.lengths.count() == 0) {
    throw InputError(workload.note.empty() ? "it is empty: it holds no packets"
                                           : "it holds no IPv4 or IPv6 packet: " + workload.note);
  }
  return workload;
}

}  // namespace

std::string why_no_captures() { return ""; }

Workload read_capture(InputFile& file) {
  try {
    std::array<char, PCAP_ERRBUF_SIZE> trouble{};
    const std::unique_ptr<pcap_t, decltype(&pcap_close)> capture(
        pcap_fopen_offline(file.stream(), trouble.data()), pcap_close);
    if (!capture) throw InputError(trouble.data());
    file.release();  // libpcap closes it
    return read_packets(capture.get());
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use the capture '{}': {}", file.name(), error.what()));
  }
}

}  // namespace aesbench
