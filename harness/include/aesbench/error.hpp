#pragma once

#include <stdexcept>

#pragma GCC visibility push(default)
namespace aesbench {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The user's option, setting or file is wrong. The text quotes the value and offers the fix.
struct InputError : Error {
  using Error::Error;
};

// The kernel does not do this case, by design.
struct Unsupported : Error {
  using Error::Error;
};

// The device, driver or library is missing or blocked. The text says what to do about it.
struct Unavailable : Error {
  using Error::Error;
};

// The device or its model failed while working.
struct DeviceError : Error {
  using Error::Error;
};

// A GCM tag did not match.
struct AuthenticationError : Error {
  using Error::Error;
};

}  // namespace aesbench
#pragma GCC visibility pop
