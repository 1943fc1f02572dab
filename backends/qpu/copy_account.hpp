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
    void add_rate(Cost& cost, const char* name) const {
      if (seconds > 0) cost.counters.push_back({name, bytes / seconds / 1e6, Counter::Kind::level});
    }
  };

  Way in, out;  // of the GPU's memory

  void add_counters(Cost& cost) const {
    cost.copy_seconds = in.seconds + out.seconds;
    cost.host_copies = true;
    in.add_rate(cost, "copy_in_mbps");
    out.add_rate(cost, "copy_out_mbps");
  }
};

}  // namespace aesbench::qpu
