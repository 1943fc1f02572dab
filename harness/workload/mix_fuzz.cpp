#include <cstdlib>

#include "aesbench/error.hpp"
#include "workload/mix.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t bytes) {
  using namespace aesbench;
  Mix mix;
  try {
    mix = parse_mix({reinterpret_cast<const char*>(data), bytes});
  } catch (const InputError&) {
    return 0;
  }
  if (parse_mix(to_string(mix)) != mix) std::abort();

  std::uint64_t messages = 0;
  std::uint64_t total = 0;
  for (const MixPart& part : mix) {
    messages += part.weight;
    total += part.bytes * part.weight;
  }
  const bool quick = messages < 5000;
  if (quick && workload_of(mix).lengths.bytes_of_first(messages) != total) std::abort();
  return 0;
}
