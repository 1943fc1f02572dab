#include "system/rapl.hpp"

#include <fstream>
#include <vector>

namespace aesbench {
namespace {

namespace fs = std::filesystem;

template <typename Value>
std::optional<Value> read_value(const fs::path& file) {
  Value value{};
  if (std::ifstream(file) >> value) return value;
  return std::nullopt;
}

struct Package {
  fs::path counter;
  std::uint64_t wraps_at = 0;

  std::optional<std::uint64_t> microjoules() const { return read_value<std::uint64_t>(counter); }
};

class RaplMeter final : public EnergyMeter {
 public:
  explicit RaplMeter(std::vector<Package> packages) : packages_(std::move(packages)) {}

  std::string name() const override { return "rapl"; }
  double least_seconds() const override { return 0.1; }  // it steps each millisecond

  // A counter takes minutes to come round, so it wraps at most once.
  std::optional<double> joules_during(const std::function<void()>& work) override {
    std::vector<std::optional<std::uint64_t>> before;
    before.reserve(packages_.size());
    for (const Package& package : packages_) before.push_back(package.microjoules());
    work();
    std::uint64_t microjoules = 0;
    for (std::size_t i = 0; i < packages_.size(); ++i) {
      const auto after = packages_[i].microjoules();
      if (!before[i] || !after) return std::nullopt;
      microjoules += *after + (*after < *before[i] ? packages_[i].wraps_at : 0) - *before[i];
    }
    return 1e-6 * static_cast<double>(microjoules);
  }

 private:
  std::vector<Package> packages_;
};

}  // namespace

std::unique_ptr<EnergyMeter> rapl_meter(const fs::path& root) {
  std::vector<Package> packages;
  std::error_code no_powercap;
  for (const fs::directory_entry& entry : fs::directory_iterator(root, no_powercap)) {
    const fs::path& zone = entry.path();
    // Cores and memory are zones of their own, and intel-rapl-mmio repeats a package.
    if (!zone.filename().string().starts_with("intel-rapl:") ||
        !read_value<std::string>(zone / "name").value_or("").starts_with("package")) {
      continue;
    }
    const Package package{zone / "energy_uj",
                          read_value<std::uint64_t>(zone / "max_energy_range_uj").value_or(0)};
    if (!package.microjoules() || package.wraps_at == 0) return nullptr;
    packages.push_back(package);
  }
  if (packages.empty()) return nullptr;
  return std::make_unique<RaplMeter>(std::move(packages));
}

}  // namespace aesbench
