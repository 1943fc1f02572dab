#include "workload/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <random>

#include "aesbench/error.hpp"
#include "api/text.hpp"
#include "workload/capture.hpp"
#include "workload/length_list.hpp"
#include "workload/mix.hpp"
#include "workload/presets.hpp"

namespace aesbench {
namespace {

constexpr std::uint64_t least_pass_bytes = 1 << 20;
constexpr std::size_t max_list_bytes = 256 << 20;

// The start of the SHA-256 of the lengths, each as eight bytes, little-endian.
std::string digest_of(const Lengths& lengths) {
  std::vector<std::uint64_t> words(lengths.count());
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = lengths[i];
  std::array<std::uint8_t, EVP_MAX_MD_SIZE> digest{};
  if (EVP_Digest(words.data(), 8 * words.size(), digest.data(), nullptr, EVP_sha256(), nullptr) !=
      1) {
    throw Error("OpenSSL could not make a SHA-256 digest");
  }
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + 4, ""));
}

// By its first bytes; or by its name, so that a damaged one gets libpcap's complaint.
bool is_capture(InputFile& file) {
  const std::string head = file.head();
  if (head.empty()) throw InputError(fmt::format("'{}' is empty", file.name()));
  if (head.starts_with("\x1f\x8b") || head == "\x28\xb5\x2f\xfd") {
    throw InputError(fmt::format("'{}' is compressed; unpack it first", file.name()));
  }
  if (head == "PK\x03\x04") {
    throw InputError(fmt::format("'{}' is a workbook or an archive; save it as CSV", file.name()));
  }
  const bool pcap = head.starts_with("\xa1\xb2") || head.ends_with("\xb2\xa1");
  const bool pcapng = head == "\n\r\r\n";
  const std::string extension = lower(std::filesystem::path(file.name()).extension().string());
  return pcap || pcapng || extension == ".pcap" || extension == ".pcapng" || extension == ".cap";
}

// So that a missing file is reported as one. A point in a mix, as in 1.5K, has a digit after it.
bool looks_like_a_path(const std::string& name) {
  const std::size_t point = name.rfind('.');
  return name.find('/') != std::string::npos ||
         (point != std::string::npos && std::isalpha(static_cast<unsigned char>(name[point + 1])));
}

Workload read_workload_file(const std::string& path) {
  InputFile file(path);
  Workload workload;
  if (is_capture(file)) {
    workload = read_capture(file);
  } else {
    for (const MixPart& line : parse_length_lines(file.text(max_list_bytes), path)) {
      for (std::uint64_t i = 0; i < line.weight; ++i) workload.lengths.append(line.bytes);
    }
  }
  workload.from_file = true;
  workload.name = fmt::format("{}@{}", std::filesystem::path(path).filename().string(),
                              digest_of(workload.lengths));
  return workload;
}

// By hand, since std::shuffle may differ between standard libraries.
template <typename Field>
void shuffle(std::vector<MessageShape>& messages, Field MessageShape::*field,
             std::mt19937_64& random) {
  for (std::size_t left = messages.size(); left > 1; --left) {
    std::swap(messages[left - 1].*field, messages[random() % left].*field);
  }
}

}  // namespace

Workload find_workload(const std::string& name) {
  std::string spelling = lower(name);
  std::replace(spelling.begin(), spelling.end(), '_', '-');
  std::vector<std::string> preset_names;
  for (const Preset& preset : presets()) {
    if (preset.name == spelling) return workload_of(preset);
    preset_names.emplace_back(preset.name);
  }
  if (is_file(name) || looks_like_a_path(name)) return read_workload_file(name);
  if (std::isalpha(static_cast<unsigned char>(name[0])) != 0) {
    find_name("workload or file", name, preset_names);  // throws, with the nearest
  }
  return workload_of(parse_mix(name));
}

std::uint64_t default_messages(const Workload& workload, std::uint64_t burst, std::uint64_t keys) {
  if (workload.from_file) return workload.lengths.count();
  const std::uint64_t least = std::max(workload.lengths.messages_for(least_pass_bytes), keys);
  return (least + burst - 1) / burst * burst;
}

std::vector<MessageShape> deal_messages(const Workload& workload, std::size_t messages,
                                        std::size_t keys, std::uint64_t seed) {
  std::vector<MessageShape> dealt(messages);
  for (std::size_t i = 0; i < messages; ++i) {
    dealt[i] = {static_cast<std::size_t>(workload.lengths[i]),
                static_cast<std::uint32_t>(i % keys)};
  }
  std::mt19937_64 random(seed);
  if (!workload.from_file) shuffle(dealt, &MessageShape::bytes, random);
  shuffle(dealt, &MessageShape::key, random);
  return dealt;
}

}  // namespace aesbench
