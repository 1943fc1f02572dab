// Whatever a backend's settings are, within their declared ranges, it gives OpenSSL's bytes or
// refuses.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <sstream>

#include "tests/support.hpp"

namespace aesbench::test {
namespace {

// Long enough for more than one row, warp or pass of any kernel.
constexpr std::size_t long_bytes = 8 << 10;

// `device` picks the machine, so it keeps the value that the backend's other tests use.
Settings settings_for_this_machine(const BackendInfo& info) {
  Settings settings(info.settings);
  const std::string prefix = info.name + ".device=";
  std::istringstream pairs(TEST_SETTINGS);
  for (std::string pair; pairs >> pair;) {
    if (pair.starts_with(prefix)) settings.set("device", pair.substr(prefix.size()));
  }
  return settings;
}

// Every choice, or both ends of the range.
std::vector<std::string> extremes(const Setting& setting) {
  // Each of dpdk's workers needs a core to itself, so it has tests of its own.
  if (setting.name == "workers") return {};
  if (setting.name == "device" || setting.kind == Setting::Kind::text) return {};
  if (setting.kind == Setting::Kind::choice) return setting.choices;
  return {fmt::to_string(setting.minimum), fmt::to_string(setting.maximum)};
}

// Every order of magnitude is as likely as another.
double draw_between(double minimum, double maximum, std::mt19937& random) {
  const double share = static_cast<double>(random()) / 0x1p32;
  return minimum + std::pow(maximum - minimum + 1, share) - 1;
}

std::string draw_value(const Setting& setting, std::mt19937& random) {
  const std::vector<std::string> ends = extremes(setting);
  if (setting.kind == Setting::Kind::choice || random() % 4 == 0) {
    return ends[random() % ends.size()];
  }
  const double value = draw_between(setting.minimum, setting.maximum, random);
  if (setting.kind == Setting::Kind::number) return fmt::to_string(value);
  // Some settings take only powers of two, or whole blocks.
  const auto whole = static_cast<std::uint64_t>(value);
  const auto minimum = static_cast<std::uint64_t>(setting.minimum);
  return fmt::to_string(random() % 8 == 0 ? whole : std::max(minimum, std::bit_floor(whole)));
}

class Trials {
 public:
  explicit Trials(const Backend& backend) : backend_(backend) {}

  Target target(const Kernel& kernel) const {
    return {&backend_, kernel.name, settings_for_this_machine(backend_.info())};
  }

  std::vector<Kernel> available_kernels() const {
    std::vector<Kernel> kernels;
    for (const Kernel& kernel : backend_.info().kernels) {
      try {
        target(kernel).probe();
      } catch (const Unavailable&) {
        continue;
      }
      kernels.push_back(kernel);
    }
    return kernels;
  }

  // One random case that the kernel declares.
  void run(const Target& target, std::size_t least_bytes, std::size_t most_bytes) {
    // So that a mode which the kernel lacks does not change its draws.
    std::vector<Cipher> ciphers = all_ciphers();
    std::erase_if(ciphers, [&](Cipher each) {
      return std::ranges::count(target.kernel_info().modes, each.mode) == 0;
    });
    Cipher cipher;
    Direction direction = Direction::encrypt;
    do {
      cipher = ciphers[random() % ciphers.size()];
      direction = random() % 2 == 0 ? Direction::encrypt : Direction::decrypt;
    } while (!target.kernel_info().supports(cipher, direction));
    std::size_t bytes = least_bytes + random() % (most_bytes - least_bytes);
    if (cipher.whole_blocks()) bytes -= bytes % block_bytes;

    std::string name =
        fmt::format("{} {} {} {} B", target.name(), to_string(cipher), to_string(direction), bytes);
    for (const auto& [setting, value] : target.settings.given()) {
      name += fmt::format(" {}={}", setting, value);
    }
    try {
      EXPECT_TRUE(gives_openssls_bytes(target, cipher, direction, bytes)) << name;
      ++answered_;
    } catch (const AuthenticationError&) {
      ADD_FAILURE() << name << ": a right tag was refused";
    } catch (const Error& refusal) {
      refusals_.push_back(name + ": " + refusal.what());
    }
  }

  // Or a backend that refused everything would pass.
  void expect_mostly_answers() const {
    EXPECT_GE(answered_, refusals_.size()) << fmt::format("{}", fmt::join(refusals_, "\n"));
  }

  std::mt19937 random{1};

 private:
  bool gives_openssls_bytes(const Target& target, Cipher cipher, Direction direction,
                            std::size_t bytes) {
    const Data key = random_data(cipher.key_bytes(), random);
    const Data iv = random_data(cipher.iv_bytes(), random);
    const Data plaintext = random_data(bytes, random);
    const Sealed sealed = openssl_encrypt(cipher, key, iv, plaintext);
    const bool encrypting = direction == Direction::encrypt;
    const Data& in = encrypting ? plaintext : sealed.ciphertext;
    Data out(bytes);
    Data tag = encrypting ? Data(sealed.tag.size()) : sealed.tag;

    Cryptor cryptor(target, cipher, direction, key);
    if (cipher.streams()) {
      const std::size_t first = random() % (bytes / 4) / block_bytes * block_bytes;
      cryptor.start(iv);
      cryptor.update(Bytes(in).first(first), out);
      cryptor.update(Bytes(in).subspan(first), std::span(out).subspan(first));
    } else {
      cryptor.process_whole({iv, {}, in.data(), out.data(), bytes, tag});
    }
    return out == (encrypting ? sealed.ciphertext : plaintext) && tag == sealed.tag;
  }

  const Backend& backend_;
  std::size_t answered_ = 0;
  std::vector<std::string> refusals_;
};

void try_mixtures(const Backend& backend, int count, std::size_t most_bytes) {
  Trials trials(backend);
  const std::vector<Kernel> kernels = trials.available_kernels();
  for (int i = 0; i < count && !kernels.empty(); ++i) {
    Target target = trials.target(kernels[i % kernels.size()]);
    for (const Setting& setting : backend.info().settings) {
      if (extremes(setting).empty() || trials.random() % 2 == 0) continue;
      target.settings.set(setting.name, draw_value(setting, trials.random));
    }
    trials.run(target, block_bytes, most_bytes);
  }
  trials.expect_mostly_answers();
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for (const auto& backend : backends()) {
    if (!backend->info().kernels.empty()) names.push_back(backend->info().name);
  }
  return names;
}

struct AnySettings : testing::TestWithParam<std::string> {
  const Backend& backend = *find_target(backends(), GetParam()).backend;
};
using AnySettingsSlow = AnySettings;

TEST_P(AnySettings, AFewMixtures) { try_mixtures(backend, 16, 256); }

TEST_P(AnySettingsSlow, ManyMixtures) { try_mixtures(backend, 24, 2 * long_bytes); }

TEST_P(AnySettingsSlow, EachExtremeOnEachKernel) {
  Trials trials(backend);
  for (const Kernel& kernel : trials.available_kernels()) {
    for (const Setting& setting : backend.info().settings) {
      for (const std::string& value : extremes(setting)) {
        Target target = trials.target(kernel);
        target.settings.set(setting.name, value);
        trials.run(target, long_bytes, long_bytes + 1024);
      }
    }
  }
  trials.expect_mostly_answers();
}

std::string name_of(const testing::TestParamInfo<std::string>& info) { return info.param; }

INSTANTIATE_TEST_SUITE_P(, AnySettings, testing::ValuesIn(backend_names()), name_of);
INSTANTIATE_TEST_SUITE_P(, AnySettingsSlow, testing::ValuesIn(backend_names()), name_of);

}  // namespace
}  // namespace aesbench::test
