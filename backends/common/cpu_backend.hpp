// What the backends that run on the host's CPU have in common.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "aesbench/burst.hpp"
#include "aesbench/cpu.hpp"

namespace aesbench::common {

// Not all_modes(): a backend gets a new mode only when its own code is written for it.
inline std::vector<Mode> usual_modes() {
  using enum Mode;
  return {ecb, cbc, ctr, cfb, ofb, xts, gcm};
}

inline std::vector<Mode> usual_modes_and(std::initializer_list<Mode> further) {
  std::vector<Mode> modes = usual_modes();
  for (const Mode mode : further) modes.push_back(mode);
  return modes;
}

inline BackendInfo cpu_backend_info(std::string name, std::string summary,
                                    std::vector<Kernel> kernels) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .kernels = std::move(kernels),
          .on_cpu = true};
}

inline Device this_cpu(std::string versions) {
  return {.name = cpu_name(), .versions = std::move(versions)};
}

// A pair for Device::versions, from text that is not ours.
inline std::string version_pair(const std::string& name, std::string value) {
  const auto breaks_the_list = [](unsigned char letter) { return letter == ';' || letter < ' '; };
  std::replace_if(value.begin(), value.end(), breaks_the_list, '?');
  return name + "=" + (value.empty() ? "empty" : value);
}

// The pair that records how a library's use of the CPU was restricted, if it was.
inline std::string mask_pair(const std::string& library, const std::optional<std::string>& mask) {
  return version_pair(library + "_mask", mask.value_or("unset"));
}

inline Setting prefetch_setting(std::int64_t usual_bytes) {
  return Setting::integer("prefetch", usual_bytes, 0, 1 << 16,
                          "how many bytes of a burst's next message to prefetch");
}

inline std::size_t prefetch_bytes(const Request& request) {
  return static_cast<std::size_t>(request.settings.integer("prefetch"));
}

// A library that takes one message at a time, and has a prefetch_setting().
class PrefetchingBackend : public Backend {
 public:
  using Backend::Backend;

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return open_one_by_one(request, keys, prefetch_bytes(request));
  }
};

// A library with one way in. `Open` makes a context for a request, and rekey() gives it its key.
// `Mask` is for a library whose use of the CPU can be restricted from outside.
class LibraryBackend final : public Backend {
 public:
  using Open = std::unique_ptr<Context> (*)(const Request&);
  using Mask = std::optional<std::string> (*)();
  using WhyLacking = std::string (*)(Cipher);

  LibraryBackend(std::string name, std::string summary, Kernel kernel, std::string (*version)(),
                 Open open, Mask mask = nullptr, WhyLacking why_lacking = nullptr)
      : Backend(cpu_backend_info(std::move(name), std::move(summary), {std::move(kernel)})),
        version_(version),
        open_(open),
        mask_(mask),
        why_lacking_(why_lacking) {}

  Device probe(const std::string&, const Settings&) const override {
    std::string versions = info().name + "=" + version_();
    if (mask_ != nullptr) versions.append(";").append(mask_pair(info().name, mask_()));
    return this_cpu(versions);
  }

  std::string why_lacking(Cipher cipher, const Settings&) const override {
    return why_lacking_ != nullptr ? why_lacking_(cipher) : "";
  }

  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    auto context = open_(request);
    context->rekey(key);
    return context;
  }

 private:
  std::string (*version_)();
  Open open_;
  Mask mask_;
  WhyLacking why_lacking_;
};

}  // namespace aesbench::common
