// Which cipher is fastest, among those of a sweep that do the same job.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "results/ranking.hpp"

namespace aesbench::ranking {

struct CipherChoice {
  std::vector<std::string> lines;  // none, if no cipher met a rival
  std::size_t results_covered = 0;
};

// For packets and for disks, it covers the first piece of work in which ciphers met.
CipherChoice choose_ciphers(const std::vector<Case>& cases, const Results& results,
                            const Label& label, bool across_sizes);

}  // namespace aesbench::ranking
