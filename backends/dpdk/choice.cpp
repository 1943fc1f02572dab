#include "dpdk/choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "aesbench/error.hpp"

namespace aesbench::dpdk {
namespace {

// `x` stands for a hexadecimal digit.
bool has_form(std::string_view text, std::string_view form) {
  return std::ranges::equal(text, form, [](unsigned char letter, unsigned char wanted) {
    return wanted == 'x' ? std::isxdigit(letter) != 0 : letter == wanted;
  });
}

std::string device_name(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  if (has_form(name, "xx:xx.x")) return "0000:" + name;  // as lspci prints it
  const bool is_address = has_form(name, "xxxx:xx:xx.x") || has_form(name, "xxxxx:xx:xx.x");
  if (!is_address && name.find(':') != std::string::npos) {
    throw InputError(
        fmt::format("dpdk.device '{}' is not a PCI address such as 0000:3d:01.0", name));
  }
  return name;
}

// DPDK's own `=` and `,` already have their meanings in --set.
std::string in_dpdks_spelling(const std::string& options) {
  std::vector<std::string> pairs;
  std::istringstream items(options);
  for (std::string item; std::getline(items, item, '+');) {
    const std::size_t colon = item.find(':');
    if (colon == 0 || colon == std::string::npos) {
      throw InputError(
          fmt::format("dpdk.options takes NAME:VALUE, or several joined by +, not '{}'", options));
    }
    item[colon] = '=';
    pairs.push_back(item);
  }
  return fmt::to_string(fmt::join(pairs, ","));
}

}  // namespace

bool Choice::is_software() const {
  constexpr std::array<std::string_view, 9> drivers = {
      "crypto_aesni_gcm",         "crypto_aesni_mb", "crypto_armv8",
      "crypto_chacha20_poly1305", "crypto_kasumi",   "crypto_null",
      "crypto_openssl",           "crypto_snow3g",   "crypto_zuc"};
  return std::ranges::count(drivers, name) > 0;
}

std::vector<Setting> declared_settings() {
  return {Setting::text("device", "", "a PCI address, or a virtual device such as crypto_aesni_mb"),
          Setting::text("options", "",
                        "arguments for the device's driver, such as class:crypto+algo:1"),
          Setting::integer("workers", 0, 0, most_workers,
                           "how many other cores run a software driver, behind DPDK's scheduler"),
          Setting::number("timeout", 10, 0.1, 3600,
                          "the seconds to wait for a device that finishes nothing")};
}

Choice choice_in(const Settings& settings) {
  Choice choice{device_name(settings.text("device")), in_dpdks_spelling(settings.text("options")),
                static_cast<int>(settings.integer("workers"))};
  if (choice.name.empty()) {
    throw Unavailable(
        "aesbench uses only a DPDK device that you name: add --set dpdk.device=crypto_aesni_mb, "
        "crypto_openssl, or an engine's PCI address");
  }
  if (choice.name == "crypto_scheduler") {
    throw InputError(
        "for DPDK's scheduler, name the driver that does the work, and its cores: "
        "--set dpdk.device=crypto_aesni_mb,dpdk.workers=1");
  }
  if (choice.workers > 0 && !choice.is_software()) {
    throw InputError(fmt::format(
        "dpdk.workers is for a software driver such as crypto_aesni_mb, not '{}'", choice.name));
  }
  return choice;
}

}  // namespace aesbench::dpdk
