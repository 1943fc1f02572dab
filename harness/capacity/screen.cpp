#include "capacity/screen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aesbench/cpu.hpp"
#include "api/text.hpp"
#include "results/figures.hpp"
#include "results/table_text.hpp"

namespace aesbench::capacity {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t screen_columns = 80;

std::string percent(double share) { return fmt::format("{:.0f}%", std::floor(100 * share)); }

std::string latency_text(std::optional<double> seconds) {
  return seconds ? time_figure(*seconds) : "-";
}

// "ipsecmb on 2 cores, in bursts of up to 32"
std::string setup_text(const Candidate& candidate) {
  const Answer& answer = candidate.answer;
  std::string text = fmt::format("{} on {}{}", candidate.name, counted(answer.cores, "core"),
                                 answer.is_projected() ? " (projected)" : "");
  text += answer.shape.burst == 1 ? ", one message at a time"
                                  : fmt::format(", in bursts of up to {}", answer.shape.burst);
  if (answer.shape.depth > 1) text += fmt::format(" with {} in flight", answer.shape.depth);
  return text;
}

std::string result_text(const Answer& answer) {
  if (answer.headroom <= 0)
    return fmt::format("It carries {} of the load.", percent(1 + answer.headroom));
  if (!answer.response.keeps_up) return "It did not keep up with the load.";
  if (!answer.response.p99) return fmt::format("It has {} headroom.", percent(answer.headroom));
  return fmt::format("Its p99 was {}, and it has {} headroom.", time_figure(*answer.response.p99),
                     percent(answer.headroom));
}

std::string cause_text(const Answer& answer) {
  if (!answer.missed_through_noise) return "Noise on this machine was not the cause.";
  const Response& response = answer.response;
  std::string evidence = "it is fast enough, but was held up in this run";
  if (response.was_contended) {
    evidence = "other programs took its CPUs";
  } else if (response.typical_p99 && answer.usually_meets) {
    evidence = "between stalls, its p99 was " + time_figure(*response.typical_p99);
  }
  return fmt::format(
      "Noise on this machine was the cause: {}. Try again on idle CPUs, with --cpus.", evidence);
}

std::string verdict_of(const Findings& findings) {
  if (!findings.is_complete) return "The search was cut short, so it recommends nothing.";
  if (const Candidate* best = findings.recommended()) {
    return fmt::format("Use {}. {}", setup_text(*best), result_text(best->answer));
  }
  const auto& all = findings.candidates;
  const auto deployable = std::ranges::find_if(all, &Candidate::can_be_deployed);
  const Candidate& closest = deployable != all.end() ? *deployable : all.front();
  std::string start = all.front().answer.meets
                          ? "Only aesbench's own code meets the need, and it is not for deployment."
                          : "Nothing meets the need.";
  if (closest.answer.meets) return start;
  return fmt::format("{} The closest is {}. {} {}", start, setup_text(closest),
                     result_text(closest.answer), cause_text(closest.answer));
}

std::string need_text(const Findings& findings) {
  const Case& need = *findings.need;
  const Load& load = findings.candidates.front().trial->load;
  const Offer offer = need.load->offer.value_or(Offer{});
  const double messages = offer.rate.messages_per_second(load.mean_bytes());
  const double bytes = messages * load.mean_bytes();
  const std::string rate =
      need.cipher.info().for_disks
          ? fmt::format("{} ({:.0f} sectors a second)",
                        to_string({bytes, Rate::Unit::bytes}, 3, " "), messages)
          : fmt::format("{} ({})", to_string({8 * bytes, Rate::Unit::bits}, 3, " "),
                        to_string({messages, Rate::Unit::messages}, 3, " "));
  return fmt::format(
      "The need is {} of {} under {}{}. The work is {}, with {} arrivals.", rate,
      load.workload->name, counted(load.keys, "key"),
      findings.p99 ? ", with a p99 of " + time_figure(*findings.p99) + " or less" : "",
      work_title(need), to_string(offer.pattern));
}

std::string verdict_cell(const Answer& answer) {
  if (answer.meets) return "yes";
  if (answer.missed_through_noise) return "no (noise)";
  return answer.response.keeps_up && answer.headroom > 0 ? "no" : "no (too slow)";
}

Words cells_of(const Candidate& candidate, bool with_depth) {
  const Answer& answer = candidate.answer;
  const Outcome& outcome = candidate.trial->outcome;
  Words cells = {candidate.name + (candidate.can_be_deployed() ? "" : "*"),
                 fmt::format("{}{}", answer.is_projected() ? "~" : "", answer.cores),
                 fmt::to_string(answer.shape.burst)};
  if (with_depth) cells.push_back(fmt::to_string(answer.shape.depth));
  cells.insert(cells.end(), {percent(answer.headroom), latency_text(outcome.latency_p50_seconds),
                             latency_text(outcome.latency_p99_seconds), verdict_cell(answer)});
  return cells;
}

std::string table_of(const std::vector<Candidate>& candidates, bool markdown) {
  const bool with_depth = std::ranges::any_of(
      candidates, [](const Candidate& each) { return each.answer.shape.depth > 1; });
  Words headings = {"library", "cores", "burst", "depth", "headroom", "p50", "p99", "meets it"};
  if (!with_depth) std::erase(headings, "depth");
  std::vector<Words> lines;
  lines.reserve(candidates.size());
  for (const Candidate& each : candidates) lines.push_back(cells_of(each, with_depth));

  TableText table(markdown, /*wraps=*/false);
  for (std::size_t column = 0; column < headings.size(); ++column) {
    std::size_t width = 0;
    for (const Words& cells : lines) width = std::max(width, cells[column].size());
    table.add_column(headings[column], width);
  }
  std::string text = table.line(headings);
  if (markdown) text += table.line(Words(headings.size(), "---:"));
  for (const Words& cells : lines) text += table.line(cells);
  return text;
}

Words notes_of(const Findings& findings) {
  const auto& all = findings.candidates;
  const Trial& best = *all.front().trial;
  const Load& load = best.load;
  Words notes = {
      fmt::format(
          "The figures were {} on verified output, on {}, with {} in a pass ({} KiB in all).",
          to_string(best.outcome.timing), cpu_name(), counted(load.messages, "message"),
          (load.bytes + 1023) >> 10),
      "Headroom is how much more load the cores could carry. Latency includes the wait in the "
      "queue."};
  if (!load.workload->note.empty()) notes.push_back("About the file: " + load.workload->note + ".");
  if (std::ranges::any_of(all, [](const Candidate& each) { return each.trial->was_raised; })) {
    notes.emplace_back(
        "This load is too low to time quickly. Some latencies were therefore measured under a "
        "higher load, of up to a tenth of what the cores can carry.");
  }
  const auto projected =
      std::ranges::find_if(all, [](const Candidate& each) { return each.answer.is_projected(); });
  if (projected != all.end()) {
    notes.push_back(fmt::format(
        "~ is projected from a run on {}, in which each core carried its share of the load.",
        counted(projected->answer.threads, "core")));
  }
  if (!std::ranges::all_of(all, &Candidate::can_be_deployed)) {
    notes.emplace_back(
        "* is aesbench's own code. It shows what is possible, and is not for deployment.");
  }
  for (const std::string& reason : findings.left_out) notes.push_back("Left out: " + reason);
  notes.emplace_back(
      "These figures cover the cipher alone. I/O, headers and looking up keys need cores too.");
  return notes;
}

}  // namespace

std::string screen_of(const Findings& findings, bool markdown) {
  const TableText plain(markdown, /*wraps=*/false);
  const auto paragraph = [&](const std::string& text, const char* indent) {
    return (markdown ? plain.literal(text) : wrapped(plain.literal(text), screen_columns, indent)) +
           "\n";
  };
  if (findings.candidates.empty()) {
    std::string text;
    for (const std::string& reason : findings.left_out)
      text += paragraph("Left out: " + reason, "  ");
    return text;
  }
  std::string text = paragraph(verdict_of(findings), "") + "\n" +
                     paragraph(need_text(findings), "") + "\n" +
                     table_of(findings.candidates, markdown) + "\n";
  for (const std::string& note : notes_of(findings)) {
    text += markdown ? plain.item(note) : paragraph(note, "  ");
  }
  return text;
}

}  // namespace aesbench::capacity
