#include "profile/screen.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/text.hpp"
#include "profile/advice.hpp"
#include "results/table_text.hpp"

namespace aesbench::profile {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t cell_width = 10;  // with the gap before it
constexpr std::size_t label_width = screen_columns - all_work.size() * cell_width;
constexpr std::array job_headings = {"Packets (IMIX)", "Disk (4 KiB)", "Bulk (16 KiB)"};

// Megabytes a second, in at most four letters.
std::string short_rate(double bytes_per_second) {
  const double rate = bytes_per_second / 1e6;
  if (rate == 0) return "-";
  if (rate >= 999'500) return fmt::format("{:.1f}M", rate / 1e6);
  if (rate >= 9995) return fmt::format("{:.0f}k", rate / 1e3);
  if (rate >= 999.5) return fmt::format("{:.0f}", std::round(rate / 10) * 10);
  return fmt::format("{:.{}f}", rate, rate >= 99.95 ? 0 : rate >= 9.995 ? 1 : 2);
}

std::string label_of(const Line& line) {
  if (!line.backend.empty()) return line.backend + (line.can_be_deployed ? "" : "*");
  const std::string& name = line.place.name;
  return name.starts_with("Cortex-") ? name.substr(name.find('-') + 1) : name;
}

Cells cells_of(const Line& line) {
  Cells cells = {label_of(line)};
  for (const auto& [encrypting, decrypting] : line.rates) {
    const bool ran = encrypting > 0 || decrypting > 0;
    cells.push_back(ran ? short_rate(encrypting) + "/" + short_rate(decrypting) : "-");
  }
  return cells;
}

std::string section_of(const Place& place) {
  switch (place.kind) {
    case Place::Kind::first_core:
      return place.name.empty() ? "One core" : "One " + place.name;
    case Place::Kind::other_core:
    case Place::Kind::all_cores:
      return "The fastest library for each cipher, on other cores or on all of them";
    case Place::Kind::engine:
      return "Engines, with 8 bursts in flight";
    case Place::Kind::gpu:
      return "GPUs, in bursts of 4 MiB";
  }
  return "";
}

std::string cores_text(const std::vector<CoreKind>& kinds) {
  Cells parts;
  for (const auto& [name, cpus] : kinds) {
    parts.push_back(name.empty() ? counted(cpus.size(), "CPU")
                                 : fmt::format("{} x {}", cpus.size(), name));
  }
  return fmt::to_string(fmt::join(parts, " + "));
}

Cells heading_of(const Findings& found) {
  const Machine& machine = found.machine;
  Cells versions = {"aesbench " AESBENCH_VERSION};
  for (const auto& [backend, version] : found.versions) {
    // Whoever builds a library or a kernel may add a name after its numbers.
    const std::string numbers = version.substr(0, version.find_first_not_of("0123456789."));
    const char* origin = found.own_copies.contains(backend) ? " (aesbench's own copy)" : "";
    if (!numbers.empty()) versions.push_back(fmt::format("{} {}{}", backend, numbers, origin));
  }
  return {machine.board.empty() ? machine.processor : machine.board,
          fmt::format("{}, {} AES instructions", cores_text(machine.cores),
                      machine.has_aes ? "with" : "without"),
          machine.system, fmt::to_string(fmt::join(versions, ", "))};
}

std::string terminal_line(const Cells& cells) {
  std::string text = fmt::format("{:<{}.{}}", cells[0], label_width, label_width);
  for (std::size_t i = 1; i < cells.size(); ++i)
    text += fmt::format("{:>{}}", cells[i], cell_width);
  return text + "\n";
}

std::string terminal_table(const std::vector<Line>& lines) {
  std::string text(label_width, ' ');
  for (std::size_t job = 0; job < job_headings.size(); ++job) {
    const auto columns = std::ranges::count(all_work, static_cast<Job>(job), &Work::job);
    text += fmt::format("  {:-^{}}", fmt::format(" {} ", job_headings.at(job)),
                        columns * cell_width - 2);
  }
  Cells headings = {""};
  for (const Work& work : all_work) headings.emplace_back(work.heading);
  text += "\n" + terminal_line(headings);
  std::string section;
  for (const Line& line : lines) {
    if (std::exchange(section, section_of(line.place)) != section) text += section + ":\n";
    Cells cells = cells_of(line);
    cells[0].insert(0, " ");
    text += terminal_line(cells);
  }
  return text;
}

std::string markdown_table(const std::vector<Line>& lines) {
  TableText table(/*markdown=*/true, /*wraps=*/false);
  Cells headings = {""};
  for (const Work& work : all_work) {
    headings.push_back(
        fmt::format("{}, {}", job_headings.at(static_cast<std::size_t>(work.job)), work.heading));
  }
  for (std::size_t i = 0; i < headings.size(); ++i) table.add_column("", 0);
  Cells rule(headings.size(), "---:");
  rule[0] = ":---";
  std::string text = table.line(headings) + table.line(rule);
  std::string section;
  for (const Line& line : lines) {
    if (std::exchange(section, section_of(line.place)) != section) {
      Cells title(headings.size());
      title[0] = section + ":";
      text += table.line(title);
    }
    text += table.line(cells_of(line));
  }
  return text;
}

}  // namespace

std::string screen_of(const Findings& findings, bool markdown) {
  const auto items = [&](const Cells& lines) {
    std::string text;
    for (const std::string& line : lines) {
      const TableText plain(markdown, /*wraps=*/false);
      std::string item = plain.item(line);
      item.pop_back();
      text += (markdown ? item : wrapped(item, screen_columns, "  ")) + "\n";
    }
    return text;
  };
  std::vector<Line> lines = findings.lines;
  std::ranges::stable_sort(lines, {}, [](const Line& line) {
    return std::pair(line.place.kind, !line.can_be_deployed);
  });

  const std::string caption =
      fmt::format("MB/s, encrypting/decrypting (12k is 12,000), {} on verified output:\n",
                  findings.is_emulated ? "emulated" : "measured");
  Cells notes = advice(findings);
  if (!std::ranges::all_of(lines, &Line::can_be_deployed)) {
    notes.emplace_back(
        "* is aesbench's own code. It shows what is possible, and is not for deployment.");
  }
  const std::string table = markdown ? "\n" + markdown_table(lines) : terminal_table(lines);
  return items(heading_of(findings)) + "\n" + caption + table + "\n" + items(notes);
}

}  // namespace aesbench::profile
