// libFuzzer: any file is refused, faults or runs to its end, and harms nothing on the way.
#include <array>

#include "aesbench/error.hpp"
#include "vortex/driver.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace aesbench;
  using namespace aesbench::vortex;
  try {
    const Program program = parse_program({reinterpret_cast<const char*>(data), size});
    listing(program, [](std::string_view name) { return name.starts_with("ctr_"); });
    const Config config{.cores = 2, .warps = 2, .threads = 4, .watchdog = 1000};
    const Block key{};
    std::array<std::uint8_t, 3 * block_bytes> message{};
    Statistics statistics;
    Driver(config, program, Mode::ctr, Direction::encrypt, key, false)
        .launch({{}, message.data(), message.data(), message.size()}, statistics);
  } catch (const InputError&) {
    return 0;
  } catch (const DeviceError&) {
    return 0;
  }
  return 0;
}
