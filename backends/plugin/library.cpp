#include "plugin/library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <cstring>

#include "common/cpu_backend.hpp"
#include "common/loaded_library.hpp"
#include "plugin/unique_variables.hpp"

namespace aesbench::plugin {
namespace {

using common::LoadedLibrary;
using Calls = struct aesbench_plugin;

constexpr std::size_t max_name_letters = 32;
constexpr std::size_t max_state_bytes = 1 << 20;

constexpr std::pair<Mode, std::uint32_t> mode_flags[] = {
    {Mode::ecb, AESBENCH_ECB},
    {Mode::cbc, AESBENCH_CBC},
    {Mode::ctr, AESBENCH_CTR},
    {Mode::cfb, AESBENCH_CFB},
    {Mode::ofb, AESBENCH_OFB},
    {Mode::xts, AESBENCH_XTS},
    {Mode::gcm, AESBENCH_GCM},
    {Mode::ccm, AESBENCH_CCM},
    {Mode::gcm_siv, AESBENCH_GCM_SIV},
    {Mode::cbc_hmac_sha256, AESBENCH_CBC_HMAC_SHA256},
    {Mode::chacha20_poly1305, AESBENCH_CHACHA20_POLY1305}};
constexpr std::pair<int, std::uint32_t> key_size_flags[] = {
    {128, AESBENCH_128}, {192, AESBENCH_192}, {256, AESBENCH_256}};

// The version comes first in every version, and says how much follows.
Calls read_calls(const LoadedLibrary& library) {
  const void* symbol = nullptr;
  library.find(symbol, "aesbench_plugin");
  const std::size_t bytes = LoadedLibrary::bytes_of_object(symbol);
  std::uint32_t version = 0;
  if (bytes < sizeof version)
    library.refuse(
        "its aesbench_plugin is not the header's struct; define it as a `const struct "
        "aesbench_plugin`");
  std::memcpy(&version, symbol, sizeof version);
  if (version == 0) library.refuse("set its `version` to AESBENCH_PLUGIN_VERSION");
  if (version > AESBENCH_PLUGIN_VERSION) {
    library.refuse(fmt::format(
        "it is for version {} of plugin.h, and this aesbench knows up to {}; use a newer aesbench, "
        "or build it against this one's header",
        version, AESBENCH_PLUGIN_VERSION));
  }
  const std::size_t known_bytes = version == 1 ? offsetof(Calls, submit_burst) : sizeof(Calls);
  if (bytes < known_bytes)
    library.refuse(
        "its aesbench_plugin is not the header's struct; define it as a `const struct "
        "aesbench_plugin`");
  Calls calls = {};
  std::memcpy(&calls, symbol, known_bytes);
  return calls;
}

bool is_a_name(const char* text) {
  const std::string_view name = text == nullptr ? "" : text;
  const auto fits = [](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || letter == '-' || letter == '_');
  };
  return !name.empty() && name.size() <= max_name_letters && std::ranges::all_of(name, fits);
}

void check_calls(const Calls& calls, const LoadedLibrary& library) {
  const auto require = [&](bool condition, const char* complaint) {
    if (!condition) library.refuse(complaint);
  };
  require(is_a_name(calls.name), "its `name` must be 1 to 32 letters, digits, '-' and '_'");
  require(calls.modes != 0 && calls.modes < 2 * AESBENCH_CHACHA20_POLY1305,
          "its `modes` must be flags such as AESBENCH_CTR | AESBENCH_GCM");
  require(calls.key_sizes < 2 * AESBENCH_256,
          "its `key_sizes` must be flags such as AESBENCH_128 | AESBENCH_256");
  require(calls.state_bytes <= max_state_bytes, "its `state_bytes` is past the limit of 1 MiB");
  require(calls.set_key != nullptr, "it has no `set_key`");
  require((calls.submit_burst == nullptr) == (calls.wait_burst == nullptr),
          "it must have both `submit_burst` and `wait_burst`, or neither");
  require(calls.process != nullptr || calls.submit_burst != nullptr, "it has no `process`");
  require(calls.device <= AESBENCH_FPGA,
          "its `device` must be AESBENCH_CPU, AESBENCH_GPU or AESBENCH_FPGA");
  require(calls.last_cost == nullptr || calls.device != AESBENCH_CPU,
          "it has `last_cost`, so its `device` must be AESBENCH_GPU or AESBENCH_FPGA");
}

Kernel kernel_of(const Calls& calls, const std::string& path) {
  Kernel kernel{.name = calls.name, .summary = "from " + path, .modes = {}, .key_bits = {}};
  // As every name on the command line.
  for (char& letter : kernel.name) letter = static_cast<char>(std::tolower(letter));
  for (const auto& [mode, flag] : mode_flags) {
    if ((calls.modes & flag) != 0) kernel.modes.push_back(mode);
  }
  for (const auto& [bits, flag] : key_size_flags) {
    if (calls.key_sizes == 0 || (calls.key_sizes & flag) != 0) kernel.key_bits.push_back(bits);
  }
  return kernel;
}

DeviceKind device_kind_of(const Calls& calls) {
  if (calls.device == AESBENCH_GPU) return DeviceKind::gpu;
  return calls.device == AESBENCH_FPGA ? DeviceKind::fpga : DeviceKind::cpu;
}

}  // namespace

Library::Library(const std::string& path) {
  const auto library = LoadedLibrary::at("plugin", path, LoadedLibrary::Isolation::own_first);
  calls = read_calls(library);
  check_calls(calls, library);
  const std::string image = common::read_library_file(path);
  if (const auto clash = claim_unique_variables(path, image)) library.refuse(*clash);
  kernel = kernel_of(calls, path);
  const auto is_declared = [&](Cipher cipher) {
    return kernel.supports(cipher, Direction::encrypt);
  };
  if (std::ranges::none_of(all_ciphers(), is_declared)) {
    library.refuse("none of its `modes` takes any of its `key_sizes`");
  }
  device_kind = device_kind_of(calls);

  aesbench_about about = {};
  if (calls.start != nullptr) calls.start(&about);
  if (about.unavailable != nullptr) unavailable = fmt::format("{}: {}", path, about.unavailable);
  const std::string version = about.version == nullptr ? "unknown" : about.version;
  device = common::this_cpu(common::version_pair("plugin", version) +
                            common::digest_pair_of_image(image));
  if (device_kind != DeviceKind::cpu) {
    device.name = about.device == nullptr ? "an unnamed " + to_string(device_kind) : about.device;
  }
}

void Library::throw_for(const char* function, int status) const {
  const std::string who = fmt::format("`{}` of the plug-in {}", function, kernel.name);
  if (status == AESBENCH_UNSUPPORTED) throw Unsupported(who + " does not take this case");
  if (status == AESBENCH_WRONG_TAG)
    throw DeviceError(who + " may not return AESBENCH_WRONG_TAG here");
  throw DeviceError(fmt::format("{} returned {}, and success is AESBENCH_OK, or 0", who, status));
}

std::uint32_t mode_flag(Mode mode) {
  for (const auto& [known, flag] : mode_flags) {
    if (known == mode) return flag;
  }
  throw Unsupported("the interface for plug-ins has no flag for " + to_string(mode));
}

}  // namespace aesbench::plugin
