#include "workload/disk_trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"
#include "workload/gaps.hpp"
#include "workload/lines.hpp"

namespace aesbench {
namespace {

using Words = std::vector<std::string>;

constexpr std::uint64_t kernel_sector_bytes = 512;
constexpr std::uint64_t max_request_bytes = 256 << 20;

struct DiskRequest {
  double seconds = 0;
  std::uint64_t bytes = 0;
  bool is_write = false;
};

struct Trace {
  std::string format;
  std::vector<DiskRequest> requests = {};
  Words remarks = {};
};

Words words_of(std::string_view line) { return split(lower(line), " \t"); }

bool consists_of(std::string_view word, std::string_view letters) {
  return word.find_first_not_of(letters) == std::string_view::npos;
}

bool is_whole_number(std::string_view word) { return consists_of(word, "0123456789"); }

std::uint64_t whole_number(const std::string& word, const char* what) {
  if (is_whole_number(word)) return parse_size(word);
  throw InputError(fmt::format("the {} '{:.40}' is not a whole number", what, word));
}

std::uint64_t request_bytes(const std::string& word, std::uint64_t unit_bytes) {
  const std::uint64_t units = whole_number(word, "length");
  if (units <= max_request_bytes / unit_bytes) return units * unit_bytes;
  throw InputError(
      fmt::format("this request is past the limit of {}", format_size(max_request_bytes)));
}

// "fio version 3 iolog", even if it is damaged, so that the error can say so.
bool is_iolog_heading(const Words& words) {
  const auto has = [&](const char* part) {
    return std::ranges::any_of(words,
                               [&](const auto& word) { return word.find(part) != word.npos; });
  };
  return has("version") && has("iolog") && has("fio");
}

// A line is "[TIME] FILE ACTION [OFFSET LENGTH]". Only version 3 has the time, in microseconds.
class IologReader {
 public:
  void read(const Words& words) {
    if (words.empty() || words[0].starts_with('#')) return;
    if (words.back() == "add" || words.back() == "open" || words.back() == "close") return;
    if (!is_whole_number(words.back()) && is_iolog_heading(words)) return begin(words);
    if (version_.empty()) return;
    const bool has_time = version_ == "3";
    if (words.size() < (has_time ? 5 : 4)) {
      throw InputError(fmt::format("expected {}a file, an action, an offset and a length",
                                   has_time ? "a time, " : ""));
    }
    if (has_time) seconds_ = 1e-6 * static_cast<double>(whole_number(words[0], "time"));
    // From the end, since a file's name may hold blanks.
    const std::string& action = words[words.size() - 3];
    const std::uint64_t offset = whole_number(words[words.size() - 2], "offset");
    if (action == "read" || action == "write") {
      requests_.push_back({seconds_, request_bytes(words.back(), 1), action == "write"});
    } else if (action == "wait") {
      seconds_ += 1e-6 * static_cast<double>(offset);
    } else if (action != "trim" && action.find("sync") == std::string::npos) {
      throw InputError(fmt::format("fio has no action '{:.40}'", action));
    }
  }

  Trace finish() { return {"fio's iolog", std::move(requests_)}; }

 private:
  // Jobs that share a log each write its heading.
  void begin(const Words& heading) {
    if (heading.size() != 4 || (heading[2] != "2" && heading[2] != "3")) {
      throw InputError("expected the heading `fio version 2 iolog` or `fio version 3 iolog`");
    }
    version_ = heading[2];
    seconds_ = 0;
  }

  std::string version_;
  double seconds_ = 0;
  std::vector<DiskRequest> requests_;
};

// "8,0  3  1  0.000000000  697  Q  W  223490 + 8 [kjournald]"
enum EventWord {
  device_word,
  time_word = 3,
  action_word = 5,
  flags_word,
  plus_word = 8,
  count_word
};

bool begins_with_a_device(const Words& words) {
  return words.size() > 1 && consists_of(words[device_word], "0123456789,") &&
         std::ranges::count(words[device_word], ',') == 1;
}

bool is_blkparse_event(const Words& words) {
  return words.size() > flags_word && begins_with_a_device(words) && is_whole_number(words[1]) &&
         is_whole_number(words[2]) && consists_of(words[time_word], "0123456789.") &&
         consists_of(words[action_word], "abcdfgimpqrstux");
}

// A request shows once for each step on its way, so only one kind of event may count.
class BlkparseReader {
 public:
  void read(const Words& words) {
    if (!begins_with_a_device(words)) return;  // the summary at the end
    if (!is_blkparse_event(words))
      throw InputError("this is not an event in blkparse's default format");
    const bool moves_sectors = words.size() > count_word && words[plus_word] == "+";
    const bool is_write = words[flags_word].find('w') != std::string::npos;
    const bool is_read = words[flags_word].find('r') != std::string::npos;
    const bool is_discard = words[flags_word].find('d') != std::string::npos;
    if (!moves_sectors || is_discard || (!is_read && !is_write)) return;
    if (!consists_of(words[action_word], "qdc")) return;
    const std::optional<double> seconds = parse_decimal(words[time_word]);
    if (!seconds) throw InputError(fmt::format("cannot read the time '{:.40}'", words[time_word]));
    Events& events = by_action_[words[action_word]];
    events.requests.push_back(
        {*seconds, request_bytes(words[count_word], kernel_sector_bytes), is_write});
    events.devices.insert(words[device_word]);
  }

  // dm-crypt sees requests as they are queued, before any are merged.
  Trace finish() {
    for (const auto& [action, name] :
         {std::pair{"q", "queued"}, {"d", "issued"}, {"c", "completed"}}) {
      Events& events = by_action_[action];
      if (events.requests.empty()) continue;
      Trace trace{fmt::format("blkparse's {} requests", name), std::move(events.requests)};
      if (events.devices.size() > 1) {
        trace.remarks.push_back(
            fmt::format("the trace is of {} devices, and a request counts once for each device "
                        "that it passes through",
                        events.devices.size()));
      }
      return trace;
    }
    return {};
  }

 private:
  struct Events {
    std::vector<DiskRequest> requests;
    std::set<std::string> devices;
  };

  std::map<std::string, Events> by_action_;
};

template <typename Reader>
Trace read_trace(std::string_view text, const std::string& name) {
  Reader reader;
  for (std::size_t line = 1; !text.empty(); ++line) {
    try {
      reader.read(words_of(take_line(text)));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", name, line, error.what()));
    }
  }
  return reader.finish();
}

// blkparse may first name its input files, one for each CPU.
bool an_early_line(std::string_view text, bool (*fits)(const Words&)) {
  constexpr std::size_t early_lines = 1100;
  constexpr std::size_t longest_line = 1000;
  for (std::size_t line = 0; line < early_lines && !text.empty(); ++line) {
    if (fits(words_of(take_line(text).substr(0, longest_line)))) return true;
  }
  return false;
}

Workload workload_of_trace(Trace trace, const HowToRead& reading) {
  const std::uint64_t sector_bytes = reading.sector_bytes;
  Workload workload{.name = "",
                    .lengths = {},
                    .in_order = true,
                    .cipher = {Mode::xts, 256},
                    .sector_step = std::max<std::uint64_t>(sector_bytes / kernel_sector_bytes, 1)};
  workload.lengths.append(sector_bytes);
  std::ranges::stable_sort(trace.requests, {}, &DiskRequest::seconds);
  std::vector<double> times;
  std::uint64_t rounded = 0;
  std::uint64_t bytes = 0;
  for (const DiskRequest& request : trace.requests) {
    workload.requests.push_back((request.bytes + sector_bytes - 1) / sector_bytes);
    if (reading.wants_times) times.push_back(request.seconds);
    rounded += request.bytes % sector_bytes != 0 ? 1 : 0;
    bytes += request.bytes;
  }
  if (rounded > 0) {
    trace.remarks.push_back(
        fmt::format("rounded {} up to whole sectors", counted(rounded, "request")));
  }
  workload.recorded_gaps = gaps_between(std::move(times));
  workload.note = fmt::to_string(fmt::join(trace.remarks, "; "));
  const auto writes =
      static_cast<std::size_t>(std::ranges::count(trace.requests, true, &DiskRequest::is_write));
  workload.how_read =
      fmt::format("read as {}: {} and {} of {:.0f} B on average, in sectors of {}", trace.format,
                  counted(trace.requests.size() - writes, "read"), counted(writes, "write"),
                  static_cast<double>(bytes) / static_cast<double>(trace.requests.size()),
                  format_size(sector_bytes));
  return workload;
}

}  // namespace

bool is_disk_trace(std::string_view text) {
  return an_early_line(text, is_iolog_heading) || an_early_line(text, is_blkparse_event);
}

Workload parse_disk_trace(std::string_view text, const std::string& name,
                          const HowToRead& reading) {
  Trace trace = an_early_line(text, is_iolog_heading) ? read_trace<IologReader>(text, name)
                                                      : read_trace<BlkparseReader>(text, name);
  std::erase_if(trace.requests, [](const DiskRequest& request) { return request.bytes == 0; });
  if (trace.requests.empty()) {
    throw InputError(fmt::format("the disk trace '{}' holds no read and no write", name));
  }
  return workload_of_trace(std::move(trace), reading);
}

}  // namespace aesbench
