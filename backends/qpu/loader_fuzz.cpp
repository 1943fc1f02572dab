// libFuzzer: a file is refused or runs to an end, and the only errors are the two that users see.
#include <cstdlib>

#include "qpu/emulator/machine.hpp"
#include "qpu/loader.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace aesbench;
  using namespace aesbench::qpu;
  Code code;
  try {
    code = parse_program({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  for (const std::uint64_t word : code) {
    if (assemble(disassemble(word)) != Code{word}) std::abort();
  }
  Memory memory;
  const Bytes bytes = bytes_of(code);
  const BusAddress program = memory.allocate(bytes.size()), scratch = memory.allocate(4096);
  std::ranges::copy(bytes, memory.bytes(program, bytes.size()).begin());
  // Every uniform is a valid address, so that programs get past their first lookup.
  std::ranges::fill(memory.region(scratch, "").words, scratch + 2048);
  Machine machine(memory, {.runaway_clocks = 20000});
  try {
    machine.run(std::vector<Job>(2, {scratch, program}));
  } catch (const DeviceError&) {
    return 0;
  }
  return 0;
}
