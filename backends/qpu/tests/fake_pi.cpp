// The whole command, on a fake Raspberry Pi whose V3D reports 300 MHz.
#include "aesbench/command_line.hpp"
#include "qpu/backend.hpp"
#include "qpu/tests/fake_firmware.hpp"

int main(int argc, char** argv) {
  const auto firmware = std::make_shared<aesbench::qpu::test::FakeFirmware>();
  firmware->measured_hz = 300'000'000;
  aesbench::Backends backends;
  backends.push_back(aesbench::qpu::make_backend_on(firmware));
  return aesbench::run_command_line(argc, argv, backends);
}
