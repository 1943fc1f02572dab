// aesbench, with a `native` backend that does each sixth call for nothing: a real slowdown of 20%.
#include "aesbench/command_line.hpp"
#include "aesbench/target.hpp"

namespace {

using namespace aesbench;

class SlowedContext final : public BurstContext {
 public:
  SlowedContext(std::unique_ptr<BurstContext> real, std::unique_ptr<BurstContext> idle)
      : real_(std::move(real)), idle_(std::move(idle)) {}

  void submit(const Burst& burst) override {
    const Message& first = burst.messages[0].message;
    if (++calls_ % 5 == 0 && first.in != first.out) idle_->run({burst.messages, burst.authentic});
    real_->run(burst);
  }

 private:
  std::unique_ptr<BurstContext> real_;
  std::unique_ptr<BurstContext> idle_;
  unsigned calls_ = 0;
};

class SlowedBackend final : public Backend {
 public:
  explicit SlowedBackend(std::unique_ptr<Backend> real)
      : Backend(real->info()), real_(std::move(real)) {}

  Device probe(const std::string& kernel, const Settings& settings) const override {
    return real_->probe(kernel, settings);
  }
  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return std::make_unique<SlowedContext>(real_->open_bursts(request, keys),
                                           real_->open_bursts(request, keys));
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
