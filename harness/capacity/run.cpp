#include "capacity/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/screen.hpp"
#include "workload/excerpt.hpp"

namespace aesbench::capacity {
namespace {

// The libraries share this. With what each must do however late it is, the whole stays under a
// minute.
constexpr double seconds_to_search = 40;

constexpr std::size_t curves = 3;
constexpr std::array shares_on_a_curve = {0.2, 0.4, 0.6, 0.8, 0.9};

// The search picks the bursts and depths itself.
PlanOptions options_of_the_need(PlanOptions options) {
  if (options.rates.empty()) {
    throw InputError("capacity needs --rate, the load to carry, such as 10Gbit/s or 2Mpps");
  }
  if (options.workloads.empty()) options.workloads = {"esp-imix"};
  options.bursts.clear();
  options.depths.clear();
  return options;
}

void require_one_need(const Plan& plan) {
  const auto has_another_need = [&](const Case& what) {
    const Case& first = plan.cases.front();
    return !what.same_line(first) || what.series->message.given() != first.series->message.given();
  };
  if (std::ranges::none_of(plan.cases, has_another_need)) return;
  throw InputError(
      "capacity answers one need at a time; give a single value for --workload, --rate, --cipher, "
      "--direction, --keys and each message setting");
}

// A long capture or trace would take too long, so an excerpt stands for it.
Load load_to_search(const Load& need) {
  if (!need.workload->in_order) return need;
  const Offer offer = need.offer.value_or(Offer{});
  double bytes = 8 << 20;
  if (offer.pattern == ArrivalPattern::recorded) {
    const double in_a_second =
        offer.rate.messages_per_second(need.mean_bytes()) * need.mean_bytes();
    bytes = std::clamp<double>(in_a_second / 4, 256 << 10, bytes);
  }
  Load load = need;
  load.workload = std::make_shared<const Workload>(excerpt_of(*need.workload, bytes));
  const std::uint64_t for_keys = need.keyed_by_flow ? 1 : need.keys;
  const std::uint64_t messages = std::max(default_messages(*load.workload, 1, 1), for_keys);
  const auto& requests = load.workload->requests;
  load = load.in_another_pass(requests.empty() ? need.burst : std::ranges::max(requests), messages);
  load.offer = offer;
  return load;
}

const Trial* first_failure(const std::deque<Trial>& trials) {
  for (const Trial& trial : trials) {
    if (trial.outcome.verdict.status == Status::failed) return &trial;
  }
  return nullptr;
}

}  // namespace

// Each library's trials see whether their own passes fit the memory.
Study::Study(const Backends& backends, const PlanOptions& options, const MeasureOptions& measure,
             std::optional<double> p99, const Clock& clock)
    : clock_(clock),
      choice_(choose_hardware(backends, options_of_the_need(options))),
      plan_(backends, choice_.options, UINT64_MAX, measure.seed),
      findings_{.p99 = p99} {
  if (p99 && !(*p99 > 0))
    throw InputError(fmt::format("--p99 takes a time above 0, not '{}'", *p99));
  require_one_need(plan_);
  if (options.messages.empty()) plan_.loads[0] = load_to_search(plan_.loads[0]);
  const auto stepping = [this](const Case& what) { listener_.stepping(done_, what); };
  for (const Case& need : plan_.cases) {
    const ProbedTarget& probed = *need.series->probed;
    if (probed.verdict.status != Status::ok || !is_hardware(probed.device)) continue;
    findings_.need = &need;
    if (const Verdict verdict = screen(need); verdict.status != Status::ok) {
      findings_.left_out.push_back(fmt::format("{}: {}", name_of(need), verdict.note));
    } else {
      libraries_.emplace_back(need, options, measure, clock, stepping);
    }
  }
}

std::string Study::name_of(const Case& need) const {
  const ProbedTarget& probed = *need.series->probed;
  const auto has_other_kernel = [&](const ProbedTarget& other) {
    return other.target.backend_name() == probed.target.backend_name() &&
           other.name() != probed.name();
  };
  const bool needs_kernel = std::ranges::any_of(plan_.targets, has_other_kernel);
  std::string name = needs_kernel ? probed.name() : probed.target.backend_name();
  for (const std::string& pair : probed.setting_pairs())
    name += " " + pair.substr(pair.find('.') + 1);
  return name;
}

void Study::run(Listener listener) {
  listener_ = std::move(listener);
  const double deadline = clock_.wall() + seconds_to_search;
  for (Trials& library : libraries_) {
    // Most need far less than their share, so an early one may have twice that.
    const auto shares = std::max(static_cast<double>(libraries_.size() - done_) / 2, 1.0);
    library.allow_seconds((deadline - clock_.wall()) / shares);
    search_library(library);
    ++done_;
  }
  std::vector<Candidate> best = findings_.candidates;
  best.resize(std::min(curves, best.size()));
  for (const Candidate& candidate : best) trace_curve(*candidate.library, candidate.answer);
  findings_.is_complete = true;
  record_answers();
}

void Study::search_library(Trials& library) {
  const std::optional<Answer> answer = search(library, library.limits(findings_.p99));
  const Trial& last = answer ? library.all().at(answer->response.trial) : library.all().back();
  const Trial* fault = first_failure(library.all());
  if (!answer || fault != nullptr || last.outcome.verdict.status != Status::ok) {
    leave_out(library, fault != nullptr ? *fault : last);
    return record_trials(library, 0, nullptr);
  }
  std::vector<Candidate>& ranked = findings_.candidates;
  ranked.insert(std::ranges::upper_bound(ranked, *answer, is_better, &Candidate::answer),
                {name_of(library.need()), *answer, &library, &last});
  record_trials(library, 0, &last);
}

// What gave wrong output even once is not to be advised.
void Study::leave_out(const Trials& library, const Trial& cause) {
  std::erase_if(findings_.candidates,
                [&](const Candidate& each) { return each.library == &library; });
  const Verdict& verdict = cause.outcome.verdict;
  findings_.left_out.push_back(
      fmt::format("{}: {}: {}", name_of(library.need()), to_string(verdict.status),
                  cause.series.probed->with_paths_shortened(verdict.note)));
}

// For the report's chart of latency against load.
void Study::trace_curve(Trials& library, const Answer& answer) {
  constexpr double seconds_for_a_curve = 2;
  library.allow_seconds(seconds_for_a_curve);
  const std::size_t first = library.all().size();
  const double saturated_rate = (1 + answer.headroom) * answer.threads / answer.cores;
  for (const double share : shares_on_a_curve) {
    if (library.is_out_of_time()) break;
    library.under_load(answer.shape, answer.threads, share * saturated_rate,
                       Library::Length::brief);
  }
  if (const Trial* fault = first_failure(library.all())) leave_out(library, *fault);
  record_trials(library, first, nullptr);
}

void Study::record_trials(const Trials& library, std::size_t first, const Trial* held_back) {
  if (held_back != nullptr) cases_with_a_row_.insert(held_back->what.description());
  for (std::size_t i = first; i < library.all().size(); ++i) {
    const Trial& trial = library.all()[i];
    const bool has_failed = trial.outcome.verdict.status == Status::failed;
    if (&trial == held_back || (trial.is_superseded && !has_failed)) continue;
    // Low loads are all raised to the same one, but a file may hold each case only once.
    const bool is_new = cases_with_a_row_.insert(trial.what.description()).second;
    if (is_new || has_failed) listener_.finished(row_of(trial.what, trial.outcome), trial.what);
  }
}

// `report` takes the verdict from these counters, so that the rules stand only here.
void Study::record_answers() {
  double rank = 0;
  for (const Candidate& candidate : findings_.candidates) {
    const Answer& answer = candidate.answer;
    const Trial& trial = *candidate.trial;
    const Rate need = findings_.need->load->offer.value_or(Offer{}).rate;
    Outcome outcome = trial.outcome;
    const auto say = [&](const char* name, bool holds) { outcome.set_level(name, holds ? 1 : 0); };
    outcome.set_level("need_messages_per_second",
                      need.messages_per_second(trial.load.mean_bytes()));
    if (findings_.p99) outcome.set_level("need_p99_seconds", *findings_.p99);
    outcome.set_level("answer_rank", ++rank);
    outcome.set_level("answer_cores", answer.cores);
    outcome.set_level("answer_headroom", answer.headroom);
    say("answer_meets", answer.meets);
    say("answer_projected", answer.is_projected());
    say("answer_deployable", candidate.can_be_deployed());
    say("answer_recommended", &candidate == findings_.recommended());
    say("answer_noise", answer.missed_through_noise);
    listener_.finished(row_of(trial.what, outcome), trial.what);
  }
}

}  // namespace aesbench::capacity
