#pragma once

#include <string>

#include "aesbench/backend.hpp"
#include "aesbench/plugin.h"

namespace aesbench::plugin {

// A plug-in that has been loaded, checked and started.
struct Library {
  // Throws InputError.
  explicit Library(const std::string& path);

  // Throws unless the status is AESBENCH_OK.
  void require_ok(const char* function, int status) const {
    if (status != AESBENCH_OK) throw_for(function, status);
  }

  bool overlaps() const { return calls.submit_burst != nullptr; }

  struct aesbench_plugin calls = {};
  Kernel kernel;
  DeviceKind device_kind = DeviceKind::cpu;
  Device device;
  std::string unavailable;  // why, if it is

 private:
  [[noreturn]] void throw_for(const char* function, int status) const;
};

// The header's name for it.
std::uint32_t mode_flag(Mode mode);

}  // namespace aesbench::plugin
