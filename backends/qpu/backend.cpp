#include "qpu/backend.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "common/user_program.hpp"
#include "qpu/board/board.hpp"
#include "qpu/bursts/bursts.hpp"
#include "qpu/bursts/programs.hpp"
#include "qpu/context.hpp"
#include "qpu/emulator/model_gpu.hpp"
#include "qpu/loader.hpp"
#include "qpu/self_test.hpp"

namespace aesbench::qpu {
namespace {

const std::map<std::string, const Design*>& designs() {
  static const std::map<std::string, const Design*> all = {{"fixsliced", &fixsliced_design},
                                                           {"ttable", &ttable_design},
                                                           {"packed", &packed_design},
                                                           {"naive", &naive_design}};
  return all;
}

BackendInfo describe() {
  BackendInfo info{
      .name = "qpu",
      .summary = "the VideoCore IV QPUs of a Raspberry Pi 0 to 3, or a model of them",
      .kernels = {{.name = "fixsliced",
                   .summary = "bitsliced, 32 blocks at a time",
                   .modes = {Mode::ecb, Mode::cbc, Mode::ctr, Mode::xts, Mode::gcm},
                   .constant_time = true},
                  {.name = "ttable", .summary = "table look-ups through the texture units (TMUs)"},
                  {.name = "packed",
                   .summary = "Rixen's second design: 4 blocks a vector",
                   .modes = {Mode::ecb}},
                  {.name = "naive",
                   .summary = "Rixen's first design: a block a vector",
                   .modes = {Mode::ecb},
                   .key_bits = {128},
                   .directions = {Direction::encrypt}}},
      .settings = {Setting::choice("device", {"auto", "board", "emulator"},
                                   "what runs the code; auto is the board on a Raspberry Pi, and "
                                   "the emulator elsewhere"),
                   Setting::choice("launch", {"mailbox", "registers"},
                                   "how the QPUs are started; registers is quicker and can recover "
                                   "from a timeout, but it keeps a core busy"),
                   Setting::integer("qpus", max_qpus, 1, max_qpus, "how many QPUs to use"),
                   Setting::path("program", Setting::File::read,
                                 "machine code or assembly to run in the kernel's place")}};
  for (Kernel& kernel : info.kernels) {
    const std::size_t pass = designs().at(kernel.name)->pass_bytes;
    kernel.batch_bytes = {pass, max_qpus * pass};
  }
  // The streams of a unit, and of a job.
  info.kernels.front().batch_messages = {8, 32};
  for (Setting& setting : Parameters::declare()) info.settings.push_back(std::move(setting));
  info.capabilities.device_kind = DeviceKind::gpu;
  info.capabilities.overlaps = true;
  info.can_be_deployed = false;
  return info;
}

struct Program {
  std::string source;
  Code code;
};

const Program& built_in(const Request& request) {
  static std::mutex mutex;
  static std::map<std::tuple<std::string, Mode, int, Direction>, Program> programs;
  const std::lock_guard guard(mutex);
  Program& program =
      programs[{request.kernel, request.cipher.mode, request.cipher.key_bits, request.direction}];
  if (program.code.empty()) {
    program.source = designs().at(request.kernel)->source({request.cipher, request.direction});
    program.code = assemble(program.source);
  }
  return program;
}

class QpuBackend final : public Backend {
 public:
  explicit QpuBackend(std::shared_ptr<System> system, common::UserProgram<Code> users = {})
      : Backend(users.added_to(describe())),
        system_(std::move(system)),
        detected_(detect(*system_)),
        users_(std::move(users)) {}

  std::shared_ptr<const Backend> load(const Settings& settings) const override {
    return std::make_shared<QpuBackend>(
        system_,
        common::UserProgram<Code>::read("qpu", settings, largest_program_file, parse_program));
  }

  Device probe(const std::string& kernel, const Settings& settings) const override {
    Device device;
    if (uses_board(settings)) {
      Board::open(system_)->require(launching_of(settings));
      device.name = detected_.model + ", VideoCore IV";
    } else {
      device = {.name = model_name(settings),
                .timing = Timing::simulated,
                .versions = fmt::format("qpu_model={}", model_version)};
      if (kernel == "ttable" && !users_.program)
        device.note = "its speed rests on an assumed TMU rate";
    }
    device.finishes_in_the_call = !has_bursts(kernel);
    if (users_.program)
      device.versions += (device.versions.empty() ? "" : ";") + users_.digest_pair;
    return device;
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    // A lone message is quicker on the kernel that needs no table of units.
    if (request.cipher.streams() && (!has_bursts(request.kernel) || request.demand.is_lone())) {
      return open_messages(request, keys);
    }
    const Variant variant{request.cipher, request.direction};
    const unsigned qpus = qpus_of(request);
    if (!uses_board(request.settings))
      return qpu::open_bursts(model_for(request), variant, qpus, keys, request.demand.depth);
    const std::shared_ptr<Board> board = Board::open(system_);
    const Launching launching = launching_of(request.settings);
    self_tests_.pass_bursts(board, launching, variant, qpus);
    return qpu::open_bursts(board_gpu(board, launching), variant, qpus, keys, request.demand.depth);
  }

  std::string dump(const Request& request, DumpFormat format) const override {
    const bool streams = request.cipher.streams();
    const Code code = streams ? workload_of(request).code : programs_of(request).code;
    const Bytes bytes = bytes_of(code);
    if (format == DumpFormat::binary) return {bytes.begin(), bytes.end()};
    if (!streams) return programs_of(request).source;
    if (!users_.program) return built_in(request).source;
    std::string text;
    for (const std::uint64_t word : code) text += disassemble(word) + "\n";
    return text;
  }

  std::vector<std::string> devices() const override {
    std::vector<std::string> lines = {"emulator: " + model_name(Settings(info().settings))};
    if (detected_.kind == Detected::Kind::videocore4) lines.push_back("board: " + detected_.model);
    return lines;
  }

 private:
  static std::string model_name(const Settings& settings) {
    return fmt::format("VideoCore IV emulator ({} model)", modelled_board(settings));
  }

  bool has_bursts(const std::string& kernel) const {
    return kernel == "fixsliced" && !users_.program;
  }

  static std::unique_ptr<Gpu> model_for(const Request& request) {
    return std::make_unique<ModelGpu>(Parameters::from(request.settings),
                                      launching_of(request.settings));
  }

  static Launching launching_of(const Settings& settings) {
    return settings.text("launch") == "registers" ? Launching::registers : Launching::mailbox;
  }

  static unsigned qpus_of(const Request& request) {
    return static_cast<unsigned>(request.settings.integer("qpus"));
  }

  static const BurstPrograms& programs_of(const Request& request) {
    return burst_programs({request.cipher, request.direction});
  }

  std::unique_ptr<BurstContext> open_messages(const Request& request,
                                              std::span<const Bytes> keys) const {
    const Workload workload = workload_of(request);
    if (!uses_board(request.settings)) return open_context(model_for(request), workload, keys);
    const std::shared_ptr<Board> board = Board::open(system_);
    const Launching launching = launching_of(request.settings);
    const Workload tested = self_tests_.passed(board, launching, workload);
    return open_context(board_gpu(board, launching), tested, keys);
  }

  Workload workload_of(const Request& request) const {
    return {designs().at(request.kernel),
            {request.cipher, request.direction},
            users_.program ? *users_.program : built_in(request).code,
            qpus_of(request),
            users_.program != nullptr};
  }

  bool uses_board(const Settings& settings) const {
    const std::string& choice = settings.text("device");
    if (choice == "emulator" || (choice == "auto" && detected_.kind == Detected::Kind::other))
      return false;
    if (detected_.kind == Detected::Kind::other) {
      throw Unavailable(
          "this is not a Raspberry Pi 0 to 3; leave out qpu.device=board to use the emulator");
    }
    if (detected_.kind == Detected::Kind::later_pi) {
      throw Unavailable(
          fmt::format("a {} has no VideoCore IV. Use --backend gl for its GPU, or --set "
                      "qpu.device=emulator for a model of an earlier Pi",
                      detected_.model));
    }
    for (const Setting& setting : Parameters::declare()) {
      if (!settings.given().contains(setting.name)) continue;
      throw InputError(fmt::format(
          "qpu.{} sets the model, not a board; add --set qpu.device=emulator", setting.name));
    }
    return true;
  }

  std::shared_ptr<System> system_;
  Detected detected_;
  common::UserProgram<Code> users_;
  mutable SelfTests self_tests_;
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return make_backend_on(linux_system()); }

std::unique_ptr<Backend> make_backend_on(std::shared_ptr<System> system) {
  return std::make_unique<QpuBackend>(std::move(system));
}

}  // namespace aesbench::qpu
