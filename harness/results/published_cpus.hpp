// What others measured on the CPUs of the boards that we model: results/published-cpus.json.
#pragma once

#include <optional>
#include <string>

namespace aesbench {

struct PublishedCpu {
  std::string name;
  double bytes_per_second = 0;  // in bulk
  bool is_stand_in = false;
  bool is_same_cipher = false;
};

// `work` is as "aes-128-ecb encrypt". It picks the figure that `aesbench report` would.
std::optional<PublishedCpu> published_cpu(const std::string& backend, const std::string& work);

}  // namespace aesbench
