// Written against the headers of release 1, and never to be edited: it holds later releases to
// their promise. It adds a CPU backend and a model, both over OpenSSL, and follows the locale.
#include <aesbench/command_line.hpp>
#include <aesbench/cpu.hpp>
#include <aesbench/cryptor.hpp>
#include <locale>

using namespace aesbench;

namespace {

const Backends& builtin() {
  static const Backends backends = builtin_backends();
  return backends;
}

class Forwarder : public Context {
 public:
  Forwarder(const Request& request, Bytes key)
      : cipher_(request.cipher), direction_(request.direction), inner_(make(key)) {}

  void rekey(Bytes key) override { inner_ = make(key); }

  void start(const Block& iv) override { inner_.start(Bytes(iv).first(cipher_.iv_bytes())); }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    inner_.update({in, bytes}, {out, bytes});
  }

  bool process_whole(const Message& message) override {
    const auto& [iv, additional_data, in, out, bytes, tag] = message;
    try {
      inner_.process_whole({iv, additional_data, in, out, bytes, tag});
    } catch (const AuthenticationError&) {
      return false;
    }
    return true;
  }

  // A microsecond, and a nanosecond for each byte.
  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    process(in, out, bytes);
    const double seconds = 1e-6 + 1e-9 * static_cast<double>(bytes);
    return {seconds, 1000 + bytes, 1e9, {}, "", seconds};
  }

  std::optional<Budget> budget() const override { return Budget{1 << 16, 1 << 12}; }

 private:
  Cryptor make(Bytes key) const {
    return {find_target(builtin(), "openssl"), cipher_, direction_, key};
  }

  Cipher cipher_;
  Direction direction_;
  Cryptor inner_;
};

class OldBackend : public Backend {
 public:
  OldBackend(const char* name, std::vector<Mode> modes, bool on_cpu)
      : Backend({name, "from release 1", {{"plain", "", std::move(modes)}}, {}, on_cpu, true}) {}

  Device probe(const std::string&, const Settings&) const override {
    return {cpu_name(), info().on_cpu ? Timing::measured : Timing::simulated};
  }
  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    return std::make_unique<Forwarder>(request, key);
  }
};

}  // namespace

int main(int argc, char** argv) {
  std::locale::global(std::locale(""));
  if (!builtin().front()->info().on_cpu) return 99;
  Backends backends;
  backends.push_back(
      std::make_unique<OldBackend>("oldcpu", std::vector{Mode::cbc, Mode::xts, Mode::gcm}, true));
  backends.push_back(std::make_unique<OldBackend>("oldmodel", std::vector{Mode::cbc}, false));
  return run_command_line(argc, argv, backends);
}
