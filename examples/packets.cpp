// Asks how many IPsec packets a second the backend named on the command line seals.
#include <aesbench/sweep.hpp>
#include <aesbench/target.hpp>
#include <cstdio>

int main(int argc, char** argv) {
  using namespace aesbench;
  const PlanOptions plan{
      .backends = {argc > 1 ? argv[1] : "native"}, .workloads = {"esp-imix"}, .keys = {"1,1024"}};
  try {
    for (const ResultRow& row : sweep(builtin_backends(), plan)) {
      if (row["status"] != "ok") throw Error(row["note"]);
      std::printf("%s key(s): %.0f packets a second, %s\n", row["keys"].c_str(),
                  row.number("messages_per_second").value_or(0), row["timing"].c_str());
    }
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
