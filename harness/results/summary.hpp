// What was fastest in a sweep, from its own rows. Whether offloading pays is for `aesbench report`.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "results/ranking.hpp"
#include "results/writer.hpp"

namespace aesbench::ranking {

class Summary {
 public:
  // `what` must outlive this.
  void add(const ResultRow& row, const Case& what);

  // About the first piece of work: which cipher is fastest if it had rivals, or else which kernel.
  // A kernel that failed any case is left out.
  std::vector<std::string> lines(const Plan& plan, bool only_for_rival_ciphers) const;

 private:
  Results results_;
  std::set<std::string> failed_kernels_;
};

}  // namespace aesbench::ranking
