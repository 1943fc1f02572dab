#include "aesbench/backend.hpp"

#include <algorithm>
#include <utility>

#include "aesbench/burst.hpp"
#include "aesbench/energy.hpp"

namespace aesbench {
namespace {

class AbsentBackend final : public Backend {
 public:
  AbsentBackend(std::string name, std::string reason)
      : Backend({std::move(name), "left out of this build", {}}), reason_(std::move(reason)) {}

  Device probe(const std::string&, const Settings&) const override { throw Unavailable(reason_); }
  std::unique_ptr<BurstContext> open_bursts(const Request&, std::span<const Bytes>) const override {
    throw Unavailable(reason_);
  }
  std::string dump(const Request&, DumpFormat) const override { throw Unavailable(reason_); }

 private:
  std::string reason_;
};

[[noreturn]] void refuse_new_key() {
  throw Unsupported(
      "this kernel cannot change its key for each message, so leave out message.key_setup=inside");
}

template <typename Value>
bool contains(const std::vector<Value>& values, Value value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

}  // namespace

std::string to_string(Timing timing) {
  constexpr std::array names = {"measured", "simulated", "extrapolated", "emulated"};
  return names.at(static_cast<std::size_t>(timing));
}

std::string to_string(DeviceKind kind) {
  constexpr std::array names = {"cpu", "gpu", "fpga", "engine"};
  return names.at(static_cast<std::size_t>(kind));
}

bool Kernel::supports(Cipher cipher, Direction direction) const {
  return contains(modes, cipher.mode) && contains(key_bits, cipher.key_bits) &&
         cipher.info().key_bits.includes(cipher.key_bits) && contains(directions, direction);
}

void Context::process_repeatedly(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes,
                                 std::uint64_t times) {
  for (; times > 0; --times) process(in, out, bytes);
}

Cost Context::profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
  process(in, out, bytes);
  return {};
}

bool Context::process_whole(const Message&) {
  throw Unsupported(
      "this kernel has no code for modes that take whole messages, such as XTS and GCM");
}

bool Context::profile_whole(const Message& message, Cost& cost) {
  cost = {};
  return process_whole(message);
}

void Context::rekey(Bytes) { refuse_new_key(); }

void BurstContext::rekey(Bytes) { refuse_new_key(); }

Buffer Context::allocate(std::size_t) { return nullptr; }

std::optional<Budget> Context::budget() const { return std::nullopt; }

Backend::Backend(BackendInfo info) : info_(std::move(info)) {
  if (!info_.on_cpu) return;
  info_.capabilities = {.device_kind = DeviceKind::cpu,
                        .threads = true,
                        .rekey = true,
                        .runs_in_caller = true,
                        .shares_buffers = true,
                        .cheap_calls = true,
                        .overlaps = info_.capabilities.overlaps};
}

std::vector<Settings> Backend::expand(const Settings& settings, Cipher) const { return {settings}; }

std::string Backend::why_lacking(Cipher, const Settings&) const { return ""; }

std::unique_ptr<BurstContext> Backend::open_bursts(const Request& request,
                                                   std::span<const Bytes> keys) const {
  return open_one_by_one(request, keys, 0);
}

std::unique_ptr<BurstContext> Backend::open_one_by_one(const Request& request,
                                                       std::span<const Bytes> keys,
                                                       std::size_t prefetch_bytes) const {
  std::vector<std::unique_ptr<Context>> contexts;
  contexts.reserve(keys.size());
  for (const Bytes key : keys) contexts.push_back(open(request, key));
  return one_by_one(std::move(contexts), request.cipher, prefetch_bytes);
}

std::unique_ptr<Context> Backend::open(const Request&, Bytes) const {
  throw Error(info_.name + " opens no Context; it takes bursts, through open_bursts()");
}

std::shared_ptr<const Backend> Backend::load(const Settings&) const {
  throw Error(info_.name + " cannot load your own code");
}

std::unique_ptr<EnergyMeter> Backend::energy_meter(const Settings&) const { return nullptr; }

std::string Backend::dump(const Request&, DumpFormat) const {
  throw Unsupported(info_.name + " runs ordinary host code, so there is nothing to dump");
}

std::optional<std::vector<std::string>> Backend::profile_settings() const {
  return std::vector<std::string>();
}

std::vector<std::string> Backend::devices() const { return {}; }

void refuse_mode(Mode mode) { throw Unsupported("this kernel has no code for " + to_string(mode)); }

std::unique_ptr<Backend> absent_backend(std::string name, std::string reason) {
  return std::make_unique<AbsentBackend>(std::move(name), std::move(reason));
}

}  // namespace aesbench
