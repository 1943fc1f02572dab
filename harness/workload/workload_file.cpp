#include "workload/workload_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"
#include "workload/capture.hpp"
#include "workload/disk_trace.hpp"
#include "workload/length_list.hpp"

namespace aesbench {
namespace {

constexpr std::size_t max_text_bytes = 256 << 20;
// A day's counts run to billions. This many keep a share to one in a million.
constexpr std::uint64_t max_counted_messages = 1 << 20;

// The start of the SHA-256 of the lengths, each as eight bytes, little-endian. A mix has a zero
// after them, since it is another workload than the same lengths in order. A disk trace has the
// sectors of each request after them.
std::string digest_of(const Workload& workload) {
  std::vector<std::uint64_t> words(workload.lengths.count() + (workload.in_order ? 0 : 1));
  for (std::size_t i = 0; i < workload.lengths.count(); ++i) words[i] = workload.lengths[i];
  words.insert(words.end(), workload.requests.begin(), workload.requests.end());
  std::array<std::uint8_t, EVP_MAX_MD_SIZE> digest{};
  if (EVP_Digest(words.data(), 8 * words.size(), digest.data(), nullptr, EVP_sha256(), nullptr) !=
      1) {
    throw Error("OpenSSL could not make a SHA-256 digest");
  }
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + 4, ""));
}

// By its first bytes; or by its name, so that a damaged one is not taken for a list.
bool holds_a_capture(InputFile& file) {
  const std::string head = file.head();
  if (head.empty()) throw InputError(fmt::format("'{}' is empty", file.name()));
  for (const char* mark : {"\x28\xb5\x2f\xfd", "\xfd\x37zX", "BZh", "\x04\x22\x4d\x18"}) {
    if (!head.starts_with(mark)) continue;
    throw InputError(
        fmt::format("'{}' is compressed, and not with gzip; unpack it first", file.name()));
  }
  if (head == "PK\x03\x04") {
    throw InputError(fmt::format("'{}' is a workbook or an archive; save it as CSV", file.name()));
  }
  if (head.ends_with("tae") && head[0] < ' ') {
    throw InputError(fmt::format(
        "'{}' is blktrace's binary file; run blkparse on it, and give the text that it prints",
        file.name()));
  }
  const bool pcap = head.starts_with("\xa1\xb2") || head.ends_with("\xb2\xa1");
  const std::string extension = lower(std::filesystem::path(file.name()).extension().string());
  return pcap || head == pcapng_mark || extension == ".pcap" || extension == ".pcapng" ||
         extension == ".cap";
}

// What a user can hold against what the file should have given.
class LengthFigures {
 public:
  void add(std::uint64_t bytes, std::uint64_t count) {
    messages_ += count;
    bytes_ += static_cast<double>(bytes) * static_cast<double>(count);
    shortest_ = std::min(shortest_, bytes);
    longest_ = std::max(longest_, bytes);
  }

  std::string text() const {
    return fmt::format("{}; shortest {}, longest {}, mean {:.1f} B", counted(messages_, "message"),
                       format_size(shortest_), format_size(longest_),
                       bytes_ / static_cast<double>(messages_));
  }

 private:
  std::uint64_t messages_ = 0;
  double bytes_ = 0;
  std::uint64_t shortest_ = UINT64_MAX;
  std::uint64_t longest_ = 0;
};

Workload workload_of_capture(InputFile& file, const HowToRead& reading) {
  Workload workload = read_capture(file, reading);
  LengthFigures figures;
  for (std::uint64_t i = 0; i < workload.lengths.count(); ++i) figures.add(workload.lengths[i], 1);
  workload.how_read = "read as a capture of " + figures.text();
  return workload;
}

Workload workload_of_list(const LengthList& list) {
  LengthFigures figures;
  for (const MixPart& line : list.lines) figures.add(line.bytes, line.weight);
  if (list.has_counts) {
    Workload mix = workload_of(scaled_to_at_most(list.lines, max_counted_messages));
    mix.how_read = "read as a mix of " + figures.text();
    return mix;
  }
  Workload workload{.name = "", .lengths = {}, .in_order = true};
  for (const MixPart& line : list.lines) workload.lengths.append(line.bytes);
  workload.how_read = "read as a list of " + figures.text();
  if (!list.ignored_columns.empty()) {
    workload.how_read += fmt::format("; ignored: {:.20}", fmt::join(list.ignored_columns, ", "));
  }
  return workload;
}

Workload workload_of_text(InputFile& file, const HowToRead& reading) {
  const std::string text = file.text(max_text_bytes);
  if (is_disk_trace(text)) return parse_disk_trace(text, file.name(), reading);
  return workload_of_list(parse_length_list(text, file.name()));
}

}  // namespace

Workload read_workload_file(const std::string& path, const HowToRead& reading) {
  InputFile file(path, InputFile::Gzip::unpack);
  Workload workload =
      holds_a_capture(file) ? workload_of_capture(file, reading) : workload_of_text(file, reading);
  workload.name =
      fmt::format("{}@{}", std::filesystem::path(path).filename().string(), digest_of(workload));
  return workload;
}

}  // namespace aesbench
