#include "cuda/nvml.hpp"

#include "common/loaded_library.hpp"

namespace aesbench::cuda {
namespace {

// NVML's calls return 0 for success. Its header comes in a package that we do not otherwise need.
using Card = void*;
using Begin = int (*)();
using End = int (*)();
using FindCard = int (*)(const char* pci_address, Card* card);
using ReadEnergy = int (*)(Card card, unsigned long long* millijoules);

class NvmlMeter final : public EnergyMeter {
 public:
  NvmlMeter(std::string pci_address, ReadEnergy read, End end)
      : pci_address_(std::move(pci_address)), read_(read), end_(end) {}
  ~NvmlMeter() override { end_(); }

  bool find_card(FindCard find) { return find(pci_address_.c_str(), &card_) == 0 && millijoules(); }

  std::string name() const override { return "nvml:" + pci_address_; }
  double least_seconds() const override { return 2; }  // it steps every 10 to 100 ms

  std::optional<double> joules_during(const std::function<void()>& work) override {
    const auto before = millijoules();
    work();
    const auto after = millijoules();
    // 64 bits never wrap, so a count that falls has started again with the driver.
    if (!before || !after || *after < *before) return std::nullopt;
    return 1e-3 * static_cast<double>(*after - *before);
  }

 private:
  std::optional<unsigned long long> millijoules() const {
    unsigned long long count = 0;
    if (read_(card_, &count) != 0) return std::nullopt;
    return count;
  }

  std::string pci_address_;
  ReadEnergy read_;
  End end_;
  Card card_ = nullptr;
};

}  // namespace

std::unique_ptr<EnergyMeter> nvml_meter(const std::string& pci_address, const char* library) {
  using common::load_function;
  try {
    const auto begin = load_function<Begin>(library, "nvmlInit_v2");
    const auto end = load_function<End>(library, "nvmlShutdown");
    const auto find = load_function<FindCard>(library, "nvmlDeviceGetHandleByPciBusId_v2");
    const auto read = load_function<ReadEnergy>(library, "nvmlDeviceGetTotalEnergyConsumption");
    if (begin() != 0) return nullptr;
    auto meter = std::make_unique<NvmlMeter>(pci_address, read, end);
    return meter->find_card(find) ? std::move(meter) : nullptr;
  } catch (const Unavailable&) {
    return nullptr;
  }
}

}  // namespace aesbench::cuda
