// What every backend means, stated once.
//
// A backend computes. It never prints and never hands work to another backend. The harness
// validates names, settings and lengths first, so a backend sees only what is promised here. It
// reports trouble by throwing one of the types in error.hpp.
//
// Any thread may call a backend, several at once. A context serves one thread at a time, but may
// move between threads. A backend's own memory stays under 192 MiB whatever the message's size;
// what it keeps for each key comes on top.
//
// The harness drives a BurstContext: see burst.hpp. The easy way to write a backend is a Context,
// for one key and one message at a time, which an adapter turns into that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aesbench/cipher.hpp"
#include "aesbench/error.hpp"
#include "aesbench/settings.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

enum class Timing {
  measured,      // a clock on the real device
  simulated,     // every cycle of a model
  extrapolated,  // a model's steady state, scaled; only the harness says this
  emulated,      // right output, but the time says nothing of the target
};

std::string to_string(Timing timing);

struct Kernel {
  std::string name;
  std::string summary;
  std::vector<Mode> modes = {Mode::ecb, Mode::cbc, Mode::ctr};
  std::vector<int> key_bits = {128, 192, 256};
  std::vector<Direction> directions = {Direction::encrypt, Direction::decrypt};
  // No branch or address depends on the key or the data.
  bool constant_time = false;
  // Lengths at which the kernel changes step (a vector, a warp, a pass). `verify` tries both sides.
  std::vector<std::size_t> batch_bytes = {};
  // The same for the count of messages in a burst.
  std::vector<std::size_t> batch_messages = {};

  bool supports(Cipher cipher, Direction direction) const;
};

enum class DeviceKind {
  cpu,
  gpu,
  fpga,
  engine,  // fixed-function hardware
};

std::string to_string(DeviceKind kind);

// What a backend can do, beyond its kernels' ciphers. Each has the one effect that it names.
struct Capabilities {
  std::optional<DeviceKind> device_kind = {};
  // Its contexts work side by side, a thread each, so it takes --threads.
  bool threads = false;
  // It implements rekey(), so it takes message.key_setup=inside.
  bool rekey = false;
  // The calling thread does the work, with no launch or copy. So all the time is the kernel's, and
  // the cycles are that thread's.
  bool runs_in_caller = false;
  // Any host memory suits it, so its cases take turns with others' on the same buffers.
  bool shares_buffers = false;
  // A short message costs microseconds, so `verify` tries many more lengths.
  bool cheap_calls = false;
  // It works while the caller goes on, so it takes --depth.
  bool overlaps = false;
  // A call may never return, as when an engine loses a request. So the commands watch the time.
  bool can_hang = false;
};

// The one way in for a user's code: a program, a Verilog core or a plug-in.
struct UsersCode {
  // Those that are for the code alone. The first names its file, and giving it leads to load().
  std::vector<std::string> settings;
  // NAME:KERNEL runs the code, as `all` does not. Empty if the code brings its own kernels.
  std::string kernel = {};
  // It is machine code that is called as the built-in kernels are, and whose cycles the backend
  // bounds. Unless `kernel` is named, it runs in the place of those chosen, and not beside them.
  bool is_program = false;
};

struct BackendInfo {
  std::string name;
  std::string summary;
  std::vector<Kernel> kernels;  // the default first
  std::vector<Setting> settings = {};
  // Short for a CPU with every capability.
  bool on_cpu = false;
  // Built on the library that serves as the reference, so it is checked against a second one.
  bool wraps_reference = false;
  Capabilities capabilities = {};
  std::optional<UsersCode> users_code = {};
  // False for code that was written for this benchmark, which advice then passes over.
  bool can_be_deployed = true;
};

// What a probe found.
struct Device {
  std::string name;
  Timing timing = Timing::measured;
  std::string kernel = {};    // what will really run, when that was chosen at run time
  std::string versions = {};  // model, driver or library, as "name=value" pairs joined by ';'
  std::string note = {};      // a caveat for every row
  // It runs as on a CPU that has none, so it shows which cipher to pick there.
  bool avoids_aes_instructions = false;
  // For a backend that reaches several kinds. Otherwise the harness takes it from the capabilities.
  std::optional<DeviceKind> kind = {};
  // Its backend overlaps, but not with this kernel or on this device. So it takes no --depth.
  bool finishes_in_the_call = false;
};

// What a context will be given, so that the backend can pick its best program for it.
struct Demand {
  std::size_t burst = SIZE_MAX;  // the most messages in one
  std::size_t depth = 1;         // the most bursts in flight
  std::size_t mean_bytes = 0;    // of a message, if that is known; any length may still come

  bool is_lone() const { return burst == 1 && depth == 1; }
};

inline constexpr Demand lone_messages = {.burst = 1};

struct Request {
  std::string kernel;
  Cipher cipher = {};
  Direction direction = Direction::encrypt;
  Settings settings = {};
  Demand demand = {};
};

struct Counter {
  enum class Kind {
    total,  // grows with the message, as stalls do
    level,  // does not, as IPC or temperature
  };
  std::string name;
  double value = 0;
  Kind kind = Kind::total;
};

// What one message, or one burst, cost. What the device cannot tell stays empty.
struct Cost {
  std::optional<double> kernel_seconds = {};  // on the device alone, launch included
  std::optional<std::uint64_t> cycles = {};
  std::optional<double> clock_hz = {};
  std::vector<Counter> counters = {};
  std::string note = {};  // a warning for this row
  // A model gives these for the machine it models; for a real device the harness measures them.
  std::optional<double> seconds = {};  // host buffer to host buffer
  std::optional<double> cpu_seconds = {};
  std::optional<double> setup_seconds = {};  // for all the keys
  // Parts of the time, from any device.
  std::optional<double> launch_seconds = {};
  std::optional<double> copy_seconds = {};
  // The host's work, apart from copies and from waiting. With it, a row says what binds.
  std::optional<double> host_seconds = {};
  bool host_copies = false;  // the host's CPU makes the copies, so they never overlap its work
  std::optional<std::uint32_t> throttled = {};  // the device's flags; 0 if it ran at full speed
};

// A simulator's limit for one case, derived from simulated work and never from host time.
// Past it, a sweep simulates some of the bursts, or shorter ones, and scales their costs. A long
// message becomes two, of one and of two periods plus the remainder.
struct Budget {
  std::size_t exact_bytes = 0;
  std::size_t period_bytes = 0;  // whole blocks; each further period adds the same cost
  std::size_t exact_messages = 4096;
  // That the device runs side by side, where a burst's cost grows in such steps.
  std::size_t wave_messages = 1;
  // A burst is sorted by key, and pays for each key that it uses, however many messages share it.
  bool pays_once_for_each_key = false;
  // The driver takes a longer burst in parts of so many messages, whose costs simply add up.
  std::size_t section_messages = SIZE_MAX;
};

// A whole message. In XTS it is one data unit, with ciphertext stealing.
struct Message {
  Bytes iv;
  Bytes additional_data;
  const std::uint8_t* in = nullptr;
  std::uint8_t* out = nullptr;
  std::size_t bytes = 0;
  std::span<std::uint8_t> tag;  // if the mode has one: written when encrypting, else read
};

using Buffer = std::unique_ptr<std::uint8_t[], std::function<void(std::uint8_t*)>>;

// The easy way: one key, cipher and direction on one device. Destruction wipes the key.
// `in` and `out` are equal or disjoint, at any alignment, and nothing outside them is touched.
class Context {
 public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  // Begins a message in a mode that streams. ECB ignores `iv`.
  virtual void start(const Block& iv) = 0;

  // Continues the message with `bytes` > 0 more, and returns when `out` is complete. Lengths are
  // whole blocks, but for the last call of a CTR, CFB or OFB message. CTR counts over all 128
  // bits, big-endian. A simulator runs every byte here, whatever its budget.
  virtual void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) = 0;

  // The timed loop: process(), so many times. An override saves a virtual call for each message.
  virtual void process_repeatedly(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes,
                                  std::uint64_t times);

  // As process(), and tells what the call cost, on the terms of Burst::cost.
  virtual Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes);

  // A message in any other mode. Returns false for a wrong tag.
  virtual bool process_whole(const Message& message);

  // As process_whole(), and tells what the call cost, as profile() does.
  virtual bool profile_whole(const Message& message, Cost& cost);

  // Replaces the key by one of the same length; start() follows.
  virtual void rekey(Bytes key);

  // Host memory that suits the device, or null if any will do. It may not outlive the context.
  virtual Buffer allocate(std::size_t bytes);

  virtual std::optional<Budget> budget() const;
};

// A Context for modes that do not stream.
class WholeMessages : public Context {
 public:
  void start(const Block&) final { refuse(); }
  void process(const std::uint8_t*, std::uint8_t*, std::size_t) final { refuse(); }

 private:
  static void refuse() { throw Unsupported("this cipher takes whole messages only"); }
};

enum class DumpFormat { text, binary };

class BurstContext;
class EnergyMeter;

class Backend {
 public:
  explicit Backend(BackendInfo info);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  const BackendInfo& info() const { return info_; }
  const Capabilities& capabilities() const { return info_.capabilities; }

  // For a backend with `users_code`: another of its name, which holds the code that the settings
  // name. So a row's digest is of what ran, even if the file changes. Throws InputError.
  virtual std::shared_ptr<const Backend> load(const Settings& settings) const;

  // For settings that leave a choice open, as of a driver: what they stand for under this cipher.
  // A sweep and `verify` run each as a target of its own. The default gives them back unchanged.
  virtual std::vector<Settings> expand(const Settings& settings, Cipher cipher) const;

  // Throws Unavailable with the reason, or InputError for settings that do not fit together.
  virtual Device probe(const std::string& kernel, const Settings& settings) const = 0;

  // Why it cannot run a cipher that its kernels declare, as when the library that the settings name
  // is too old. Empty if it can. The harness then never opens that cipher.
  virtual std::string why_lacking(Cipher cipher, const Settings& settings) const;

  // Key schedules, compilation and upload. Test files open thousands of keys, so keep what does not
  // depend on the key from one call to the next. The default calls open() for each key.
  virtual std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                                    std::span<const Bytes> keys) const;

  // A backend overrides either that or this.
  virtual std::unique_ptr<Context> open(const Request& request, Bytes key) const;

  // The device's own energy counter, or null. The harness knows the CPU's and the board's.
  virtual std::unique_ptr<EnergyMeter> energy_meter(const Settings& settings) const;

  // The code that runs. Throws Unsupported where there is none to show.
  virtual std::string dump(const Request& request, DumpFormat format) const;

  // What `profile` runs it under, each as for --set. Nothing keeps it out of the profile, for a
  // backend that knows that it has no hardware here, and whose probe would be costly.
  virtual std::optional<std::vector<std::string>> profile_settings() const;

  // A line for each device that a setting can pick, for `list`.
  virtual std::vector<std::string> devices() const;

 protected:
  // What the default open_bursts() does, but it prefetches so much of each burst's next message.
  std::unique_ptr<BurstContext> open_one_by_one(const Request& request, std::span<const Bytes> keys,
                                                std::size_t prefetch_bytes) const;

 private:
  BackendInfo info_;
};

using Backends = std::vector<std::unique_ptr<Backend>>;

// Throws Unsupported. It ends a `switch` over modes, so that a new one never runs as another.
[[noreturn]] void refuse_mode(Mode mode);

// Stands in for a backend that the build left out; `reason` says what to install.
std::unique_ptr<Backend> absent_backend(std::string name, std::string reason);

}  // namespace aesbench
#pragma GCC visibility pop
