#include <fmt/format.h>
#include <pcap/pcap.h>

#include <array>
#include <memory>

#include "aesbench/error.hpp"
#include "workload/capture.hpp"
#include "workload/capture/frame.hpp"

namespace aesbench {

std::string why_no_captures() { return ""; }

Ending read_pcap(InputFile& file, const VisitFrame& visit) {
  std::array<char, PCAP_ERRBUF_SIZE> trouble{};
  const std::unique_ptr<pcap_t, decltype(&pcap_close)> capture(
      pcap_fopen_offline_with_tstamp_precision(file.stream(), PCAP_TSTAMP_PRECISION_NANO,
                                               trouble.data()),
      pcap_close);
  if (!capture) throw InputError(trouble.data());
  file.release();  // libpcap closes it
  const unsigned link_type = pcap_datalink(capture.get());
  for (std::uint64_t number = 1;; ++number) {
    pcap_pkthdr* header = nullptr;
    const u_char* data = nullptr;
    const int status = pcap_next_ex(capture.get(), &header, &data);
    if (status == PCAP_ERROR_BREAK) return Ending::whole;
    if (status != 1) {
      if (std::feof(pcap_file(capture.get())) != 0) return Ending::cut_short;
      throw InputError(fmt::format("frame {}: {}", number, pcap_geterr(capture.get())));
    }
    const Timestamp time{static_cast<double>(header->ts.tv_sec),
                         1e-9 * static_cast<double>(header->ts.tv_usec)};
    visit({link_type, {data, header->caplen}, header->len, std::nullopt, time});
  }
}

}  // namespace aesbench
