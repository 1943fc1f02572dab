// What a call's copies took, on a board or in the model.
#pragma once

#include "aesbench/backend.hpp"

namespace aesbench::qpu {

struct CopyAccount {
  struct Way {
    double bytes = 0, seconds = 0;

    void add(std::size_t more_bytes, double more_seconds) {
      bytes += static_cast<double>(more_bytes);
      seconds += more_seconds;
    }
    double mbps() const { return seconds > 0 ? bytes / seconds / 1e6 : 0; }
  };

  Way in, out;  // of the GPU's memory

  void add_counters(Cost& cost) const {
    cost.copy_seconds = in.seconds + out.seconds;
    cost.counters.push_back({"copy_in_mbps", in.mbps(), Counter::Kind::level});
    cost.counters.push_back({"copy_out_mbps", out.mbps(), Counter::Kind::level});
  }
};

}  // namespace aesbench::qpu
