// The load that --rate and --arrivals put on a pass.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "aesbench/sweep.hpp"
#include "api/rates.hpp"
#include "workload/workload.hpp"

namespace aesbench {

enum class ArrivalPattern { poisson, even, recorded };

std::string to_string(ArrivalPattern pattern);

struct Offer {
  Rate rate;  // for all the threads together
  ArrivalPattern pattern = ArrivalPattern::poisson;
};

// What the two options ask for. Throws InputError.
class OfferOptions {
 public:
  explicit OfferOptions(const PlanOptions& options);

  bool wants_times() const { return pattern_ == ArrivalPattern::recorded; }
  bool offers_a_load() const { return wants_times() || !rates_.empty(); }
  std::size_t count() const { return std::max<std::size_t>(rates_.size(), 1); }

  // For a pass of so many messages. Without the options it is one empty offer.
  std::vector<std::optional<Offer>> offers_for(const Workload& workload,
                                               std::uint64_t messages) const;

 private:
  std::vector<Rate> rates_;
  ArrivalPattern pattern_ = ArrivalPattern::poisson;
};

// The seconds before each message of a pass, which add up to `pass_seconds`. For Poisson arrivals
// they are the means. The sectors of a disk's request arrive together.
std::vector<float> gaps_of_pass(const Workload& workload, std::uint64_t messages,
                                ArrivalPattern pattern, double pass_seconds);

}  // namespace aesbench
