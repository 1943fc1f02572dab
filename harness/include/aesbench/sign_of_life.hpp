#pragma once

#pragma GCC visibility push(default)
namespace aesbench {

// Restarts the time limit on users' code. A simulator of such code calls it as its clock advances,
// so that a slow design is not taken for one that hangs. It costs a few nanoseconds.
void give_sign_of_life();

}  // namespace aesbench
#pragma GCC visibility pop
