#include "capacity/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace aesbench::capacity {
namespace {

constexpr unsigned most_projected_cores = 4096;
// Hardly a message queues at a tenth of the saturated rate, so further cores would not help.
constexpr double most_useful_capacity = 10;
// A longer burst, or a deeper queue, must be this much faster to be preferred.
constexpr double worthwhile_gain = 1.05;
constexpr std::size_t shapes_to_try = 3;
constexpr int full_runs = 3;

double p99_or_infinity(const Answer& answer) { return answer.response.p99.value_or(INFINITY); }

double usual_p99(const Answer& answer) {
  return answer.response.typical_p99.value_or(p99_or_infinity(answer));
}

class Search {
 public:
  Search(Library& library, const Limits& limits)
      : library_(library),
        limits_(limits),
        most_cores_(limits.can_project ? std::max(most_projected_cores, limits.threads)
                                       : limits.threads) {}

  std::optional<Answer> run() {
    rank_shapes();
    if (shapes_.empty()) return std::nullopt;
    const Answer fewest = try_briefly(cores_for(1));
    if (fewest.usually_meets) return confirm(fewest);

    const unsigned plenty = cores_for(most_useful_capacity);
    if (plenty <= fewest.cores) return fewest;
    const Answer most = try_briefly(plenty);
    if (most.usually_meets) return confirm(narrow_down(fewest.cores, most));
    if (fewest.missed_through_noise) return fewest;
    // Ten times the cores should buy more than a trifle.
    return p99_or_infinity(most) < 0.8 * p99_or_infinity(fewest) ? most : fewest;
  }

 private:
  double rate(Shape shape, unsigned threads) {
    const auto [known, is_new] = rates_.try_emplace({shape, threads});
    if (is_new) known->second = library_.saturated_rate(shape, threads);
    return known->second;
  }

  // Past this machine's cores, each further one adds what each of those did when all were busy.
  double capacity(Shape shape, unsigned cores) {
    const unsigned threads = std::min(cores, limits_.threads);
    return rate(shape, threads) / threads * cores;
  }

  void rank_shapes() {
    std::vector<Shape> left;
    for (const Shape shape : limits_.shapes) {
      if (!left.empty() && library_.is_out_of_time()) break;
      if (rate(shape, 1) > 0) left.push_back(shape);
    }
    const auto rate_alone = [&](Shape shape) { return rate(shape, 1); };
    while (!left.empty() && shapes_.size() < shapes_to_try) {
      const double fastest = rate_alone(std::ranges::max(left, {}, rate_alone));
      const auto next = std::ranges::find_if(
          left, [&](Shape shape) { return rate_alone(shape) * worthwhile_gain >= fastest; });
      shapes_.push_back(*next);
      left.erase(next);
    }
  }

  // The fewest whose saturated rate is above `wanted`, or the most that there can be.
  unsigned cores_for(double wanted) {
    unsigned cores = 1;
    while (cores < most_cores_ && capacity(shapes_[0], cores) <= wanted) {
      const double of_each = capacity(shapes_[0], cores) / cores;
      if (of_each == 0) return std::max(cores - 1, 1U);
      const double guess = std::min<double>(std::floor(wanted / of_each) + 1, most_cores_);
      cores = std::max(cores + 1, static_cast<unsigned>(guess));
    }
    return cores;
  }

  Answer try_once(Shape shape, unsigned cores, Library::Length length) {
    const unsigned threads = std::min(cores, limits_.threads);
    Answer answer{shape, cores, threads, capacity(shape, cores) - 1};
    answer.response =
        library_.under_load(shape, threads, static_cast<double>(threads) / cores, length);
    answer.meets = answer.headroom > 0 && is_within(answer.response, answer.response.p99);
    answer.usually_meets =
        answer.meets ||
        (answer.headroom > 0 && is_within(answer.response, answer.response.typical_p99));
    answer.missed_through_noise = !answer.meets && answer.headroom > 0 && was_noisy(answer);
    return answer;
  }

  bool is_within(const Response& response, std::optional<double> p99) const {
    return response.keeps_up && (!limits_.p99 || (p99 && *p99 <= *limits_.p99));
  }

  // Queueing alone gives every repetition much the same tail, and no load can swamp a library that
  // has half as much again to spare.
  bool was_noisy(const Answer& answer) const {
    const Response& response = answer.response;
    if (!response.keeps_up) return response.was_contended || answer.headroom > 0.5;
    if (!answer.usually_meets) return response.was_contended;
    return p99_or_infinity(answer) > 1.5 * usual_p99(answer);
  }

  Answer try_briefly(unsigned cores) {
    Answer best = try_once(shapes_[0], cores, Library::Length::brief);
    for (std::size_t i = 1; i < shapes_.size(); ++i) {
      if (best.usually_meets || library_.is_out_of_time()) break;
      if (capacity(shapes_[i], cores) <= 1) continue;
      const Answer other = try_once(shapes_[i], cores, Library::Length::brief);
      if (other.usually_meets || is_better(other, best)) best = other;
    }
    return best;
  }

  Answer narrow_down(unsigned too_few, Answer enough) {
    while (enough.cores > too_few + 1 && !library_.is_out_of_time()) {
      const double between = std::sqrt(static_cast<double>(too_few) * enough.cores);
      const unsigned cores = std::max(too_few + 1, static_cast<unsigned>(between));
      const Answer tried = try_briefly(cores);
      if (tried.usually_meets) {
        enough = tried;
      } else {
        too_few = cores;
      }
    }
    return enough;
  }

  // The answer rests on a longer run, stalls and all. One that fails is never run again as it was,
  // since keeping the luckiest of several would promise too much.
  Answer confirm(const Answer& found) {
    Answer best = try_once(found.shape, found.cores, Library::Length::full);
    // If the very same case was far quicker a moment ago, it is the machine that has changed.
    best.missed_through_noise |= !best.meets && p99_or_infinity(best) > 1.5 * usual_p99(found);
    unsigned cores = found.cores;
    for (int run = 1; run < full_runs && !best.meets && !library_.is_out_of_time(); ++run) {
      cores += std::max(cores * run / 4, 1U);
      if (cores > most_cores_) break;
      const Answer more = try_once(found.shape, cores, Library::Length::full);
      if (is_better(more, best)) best = more;
    }
    return best;
  }

  Library& library_;
  const Limits& limits_;
  unsigned most_cores_;
  std::vector<Shape> shapes_;  // the most promising first
  std::map<std::pair<Shape, unsigned>, double> rates_;
};

}  // namespace

std::optional<Answer> search(Library& library, const Limits& limits) {
  return Search(library, limits).run();
}

bool is_better(const Answer& one, const Answer& other) {
  const auto demerit = [](const Answer& answer) {
    // What only a stall kept from the need is nearer to it than what is too slow.
    const int kind = answer.meets ? 0 : answer.usually_meets && answer.missed_through_noise ? 1 : 2;
    return std::tuple(kind, kind < 2 ? answer.cores : p99_or_infinity(answer), -answer.headroom);
  };
  return demerit(one) < demerit(other);
}

}  // namespace aesbench::capacity
