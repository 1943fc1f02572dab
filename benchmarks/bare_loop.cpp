// What the harness costs: its figure for esp-imix on ipsecmb, over that of a bare loop of the
// library's calls on the same pass. The two take turns.
#include <fmt/format.h>
#include <intel-ipsec-mb.h>

#include "aesbench/sweep.hpp"
#include "measure/clock.hpp"
#include "measure/setup.hpp"
#include "measure/statistics.hpp"
#include "system/memory_limit.hpp"

namespace {

using namespace aesbench;

constexpr int rounds = 21;
const MeasureOptions few_repetitions{.repetitions = 3};

struct alignas(64) Key {
  gcm_key_data data;
};

// The median seconds of a pass, in batches of that many.
double time_bare_loop(const Case& what, int passes, IMB_MGR* manager) {
  Pass pass(pass_shape(what, 1), openssl_reference);
  std::vector<Key> keys(pass.shape().keys);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    IMB_AES128_GCM_PRE(manager, pass.keys()[i].data(), &keys[i].data);
  }
  const aes_gcm_enc_dec_t encrypt = manager->gcm128_enc;
  gcm_context_data state{};
  const Clock clock;
  std::vector<double> samples;
  pass.prepare();
  for (int repetition = 0; repetition < 4; ++repetition) {
    const double began = clock.wall();
    for (int i = 0; i < passes; ++i) {
      for (const auto& [message, key] : pass.messages()) {
        encrypt(&keys[key].data, &state, message.out, message.in, message.bytes, message.iv.data(),
                message.additional_data.data(), 8, message.tag.data(), block_bytes);
      }
    }
    if (repetition > 0) samples.push_back((clock.wall() - began) / passes);  // after a warm-up
  }
  pass.check();
  return median(samples);
}

}  // namespace

int main() {
  const Backends backends = builtin_backends();
  IMB_MGR* manager = alloc_mb_mgr(0);
  init_mb_mgr_auto(manager, nullptr);
  for (const char* keys : {"1", "1024"}) {
    const PlanOptions options{.backends = {"ipsecmb"},
                              .workloads = {"esp-imix"},
                              .keys = {keys},
                              .settings = {"ipsecmb.prefetch=0"}};
    const Plan plan(backends, options, usable_memory());
    std::vector<double> ratios;
    for (int round = 0; round < rounds; ++round) {
      const ResultRow row = sweep(backends, options, few_repetitions).at(0);
      if (row["status"] != "ok") throw Error(row["note"]);
      const double bare = time_bare_loop(plan.cases[0], std::stoi(row["iterations"]), manager);
      ratios.push_back(bare / row.number("seconds").value_or(0));
    }
    const Interval interval = median_interval(ratios).value_or(Interval{});
    fmt::print("esp-imix, keys={}: the harness keeps {:.3f} ({:.3f} to {:.3f}) of a bare loop\n",
               keys, median(ratios), interval.low, interval.high);
  }
  free_mb_mgr(manager);
}
