// aesbench, with a `native` backend that does each sixth call for nothing: a real slowdown of 20%.
#include "aesbench/command_line.hpp"
#include "aesbench/target.hpp"

namespace {

using namespace aesbench;

class SlowedContext final : public Context {
 public:
  SlowedContext(std::unique_ptr<Context> real, std::unique_ptr<Context> idle)
      : real_(std::move(real)), idle_(std::move(idle)) {}

  void start(const Block& iv) override { real_->start(iv); }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    if (++calls_ % 5 == 0 && in != out) idle_->process(in, out, bytes);
    real_->process(in, out, bytes);
  }

 private:
  std::unique_ptr<Context> real_;
  std::unique_ptr<Context> idle_;
  unsigned calls_ = 0;
};

class SlowedBackend final : public Backend {
 public:
  explicit SlowedBackend(std::unique_ptr<Backend> real)
      : Backend(real->info()), real_(std::move(real)) {}

  Device probe(const std::string& kernel, const Settings& settings) const override {
    return real_->probe(kernel, settings);
  }
  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    return std::make_unique<SlowedContext>(real_->open(request, key), real_->open(request, key));
  }

 private:
  std::unique_ptr<Backend> real_;
};

}  // namespace

int main(int argc, char** argv) {
  Backends backends = builtin_backends();
  for (auto& backend : backends) {
    if (backend->info().name == "native")
      backend = std::make_unique<SlowedBackend>(std::move(backend));
  }
  return run_command_line(argc, argv, backends);
}
