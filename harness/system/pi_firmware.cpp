#include "system/pi_firmware.hpp"

#include <unistd.h>

#include <array>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#include "api/text.hpp"

namespace aesbench {
namespace {

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  for (std::string folder : split(path != nullptr ? path : "", ":")) {
    if (access(folder.append("/").append(program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

// Each rail has two lines: "VDD_CORE_A current(7)=1.9A" and "VDD_CORE_V volt(15)=0.87V".
std::optional<double> rail_watts(const std::string& answer) {
  std::map<std::string, double> readings;
  for (const std::string& line : split(answer, "\n")) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    const auto value = parse_decimal(line.substr(equals + 1, line.size() - equals - 2));
    if (value) readings[line.substr(0, line.find(' '))] = *value;
  }
  std::optional<double> watts;
  for (const auto& [name, amperes] : readings) {
    if (!name.ends_with("_A")) continue;
    const auto volts = readings.find(name.substr(0, name.size() - 1) + "V");
    if (volts == readings.end()) return std::nullopt;
    watts = watts.value_or(0) + amperes * volts->second;
  }
  return watts;
}

// The PMIC has no counter of energy, so a second thread samples its power while the work runs.
class PmicMeter final : public EnergyMeter {
 public:
  explicit PmicMeter(AskFirmware ask) : ask_(std::move(ask)) {}

  std::string name() const override { return "pi5-pmic"; }
  double least_seconds() const override { return 0.5; }

  std::optional<double> watts() const { return rail_watts(ask_("pmic_read_adc")); }

  std::optional<double> joules_during(const std::function<void()>& work) override {
    std::vector<std::optional<double>> samples;
    std::chrono::duration<double> taken{};
    {
      const std::jthread sampler([&](const std::stop_token& stop) { sample_until(stop, samples); });
      const auto began = std::chrono::steady_clock::now();
      work();
      taken = std::chrono::steady_clock::now() - began;
    }
    double sum = 0;
    for (const std::optional<double>& sample : samples) {
      if (!sample) return std::nullopt;
      sum += *sample;
    }
    if (samples.empty()) return std::nullopt;
    return sum / static_cast<double>(samples.size()) * taken.count();
  }

 private:
  void sample_until(const std::stop_token& stop,
                    std::vector<std::optional<double>>& samples) const {
    constexpr std::chrono::milliseconds interval(50);
    std::mutex mutex;
    std::condition_variable_any alarm;
    std::unique_lock lock(mutex);
    while (!alarm.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      samples.push_back(watts());
    }
  }

  AskFirmware ask_;
};

}  // namespace

std::string ask_vcgencmd(const char* command) {
  static const bool installed = is_on_path("vcgencmd");
  if (!installed) return "";
  std::FILE* output = popen(("vcgencmd " + std::string(command) + " 2>/dev/null").c_str(), "re");
  if (output == nullptr) return "";
  std::array<char, 8192> answer{};
  const std::size_t bytes = std::fread(answer.data(), 1, answer.size(), output);
  return pclose(output) == 0 ? std::string(answer.data(), bytes) : "";
}

std::optional<std::uint32_t> throttle_flags(const AskFirmware& ask) {
  constexpr std::string_view opening = "throttled=0x";
  const std::string answer = ask("get_throttled");
  if (!answer.starts_with(opening)) return std::nullopt;
  std::uint32_t flags = 0;
  std::from_chars(answer.data() + opening.size(), answer.data() + answer.size(), flags, 16);
  return flags;
}

std::unique_ptr<EnergyMeter> pmic_meter(const AskFirmware& ask) {
  auto meter = std::make_unique<PmicMeter>(ask);
  return meter->watts() ? std::move(meter) : nullptr;
}

}  // namespace aesbench
