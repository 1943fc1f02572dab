// Stands in for libnvidia-ml.so.1: one card with an energy counter, and an older one without.
#include <string_view>

namespace {

constexpr int success = 0, uninitialised = 1, not_supported = 3, not_found = 6;

int users = 0;
int new_card = 0, old_card = 0;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

unsigned long long stand_in_millijoules = 0;

int nvmlInit_v2() {
  ++users;
  return success;
}

int nvmlShutdown() { return users-- > 0 ? success : uninitialised; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** card) {
  const std::string_view wanted = address;
  if (users <= 0) return uninitialised;
  *card = wanted == "0000:3b:00.0" ? &new_card : wanted == "0000:01:00.0" ? &old_card : nullptr;
  return *card != nullptr ? success : not_found;
}

int nvmlDeviceGetTotalEnergyConsumption(void* card, unsigned long long* millijoules) {
  if (users <= 0) return uninitialised;
  *millijoules = stand_in_millijoules;
  return card == &new_card ? success : not_supported;
}
}
#pragma GCC visibility pop
