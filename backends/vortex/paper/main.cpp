// aesbench-vortex-paper: the paper's SHA-256 and key-expansion experiments, as CSV.
#include <fmt/format.h>

#include <cstdio>
#include <exception>

#include "embedded/aesbench_vortex.hpp"
#include "embedded/vortex_paper.hpp"
#include "vortex/paper/experiments.hpp"

namespace {

using namespace aesbench;

void print_row(std::string_view workload, std::string_view variant,
               const vortex::Statistics& statistics) {
  fmt::print("{},{},{},{}\n", workload, variant, statistics.instructions, statistics.cycles);
}

void run_experiments() {
  fmt::print("workload,variant,instructions,cycles\n");
  print_row("sha256", "software", vortex::hash_messages(embedded::vortex_sha256_software()));
  print_row("sha256", "hybrid", vortex::hash_messages(embedded::vortex_sha256_hybrid()));
  print_row("sha256", "native", vortex::hash_messages(embedded::vortex_sha256_native()));
  for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
    const auto expand = [&](std::string_view variant, std::string_view elf, bool hybrid) {
      print_row("key-expansion-" + to_string(direction), variant,
                vortex::expand_one_key(elf, direction, hybrid));
    };
    expand("software", embedded::vortex_software(), false);
    expand("hybrid", embedded::vortex_software(), true);
    expand("native", embedded::vortex_native_paper(), false);
    expand("native+hybrid", embedded::vortex_native_paper(), true);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) {
    fmt::print(stderr,
               "usage: {}\nSimulates the SHA-256 and key-expansion experiments of Adams et al. and "
               "prints CSV. It takes no arguments.\n",
               argv[0]);
    return 2;
  }
  try {
    run_experiments();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", argv[0], error.what());
    return 1;
  }
  return 0;
}
