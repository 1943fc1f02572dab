// What was fastest in a sweep, from its own rows. Whether offloading pays is for `aesbench report`.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "results/writer.hpp"

namespace aesbench {

class Summary {
 public:
  // A case's rate, and its 95% interval if it has one.
  struct Result {
    const Case* what = nullptr;
    Timing timing = Timing::measured;
    double rate = 0;
    double low = 0;
    double high = 0;
    bool unsure = false;
  };

  // `what` must outlive this.
  void add(const ResultRow& row, const Case& what);

  // About the first piece of work: what is fastest. A kernel that failed any case is left out.
  std::vector<std::string> lines(const Plan& plan) const;

 private:
  std::vector<Result> results_;
  std::set<std::string> failed_kernels_;
};

}  // namespace aesbench
