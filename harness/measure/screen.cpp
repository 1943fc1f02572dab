#include "measure/screen.hpp"

#include <utility>

namespace aesbench {
namespace {

Verdict screen_lengths(const Case& what) {
  const Load& load = *what.load;
  const Settings& settings = what.series->message;
  const std::size_t iv_bytes = iv_bytes_of(what.cipher, what.series->nonce_bytes());
  std::string why = load.why_unfit(what.cipher, iv_bytes, what.series->tag_bytes());
  if (!why.empty()) {
    return {Status::unsupported, std::move(why)};
  }
  if (!what.cipher.info().for_disks) return {};
  if (load.is_plain() || !settings.given().contains("xts_unit")) return {};
  const auto unit_bytes = static_cast<std::uint64_t>(settings.integer("xts_unit"));
  if (load.shortest() == unit_bytes && load.longest() == unit_bytes) return {};
  return {Status::unsupported,
          "each message of a workload is one whole sector, so message.xts_unit has no effect"};
}

}  // namespace

Verdict screen(const Case& what) {
  const Series& series = *what.series;
  if (series.probed->verdict.status != Status::ok) return series.probed->verdict;
  try {
    what.target().request(what.cipher, what.direction);
  } catch (const Unsupported&) {
    return verdict_on_exception();
  }
  if (!what.capabilities().threads && series.threads > 1) {
    return {Status::unsupported,
            "this backend runs only one thread, because --threads is for CPUs and engines"};
  }
  if (!what.capabilities().rekey && series.rekeys()) {
    return {Status::unsupported, "message.key_setup=inside is for CPU backends"};
  }
  if (series.rekeys() && series.depth > 1) {
    return {Status::unsupported, "message.key_setup=inside works only with --depth 1"};
  }
  return screen_lengths(what);
}

}  // namespace aesbench
