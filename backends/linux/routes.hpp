// Which of the kernel's drivers AF_ALG reaches, and why it does not reach the others.
#pragma once

#include <string>
#include <vector>

#include "aesbench/cipher.hpp"
#include "linux/proc_files.hpp"
#include "linux/socket.hpp"

namespace aesbench::linux {

// The modes for which Linux has a name.
std::vector<Mode> kernels_modes();

struct Route {
  Mode mode = Mode::ecb;
  Driver driver = {};  // it has no name if the kernel has none
  Address address = {};
  std::string why_closed = {};  // empty if it is open
};

// Throws Unavailable if this process can open no socket of AF_ALG.
void require_af_alg();

// One for each of the mode's drivers, the best first. A mode without any has one, which is closed.
const std::vector<Route>& routes_of(Mode mode);

// The kernel's own choice; or if all are closed, the one whose reason tells most.
const Route& usual_route(Mode mode);

// Throws Unavailable if the kernel has no such driver for any of its modes.
const Route& route_to(const std::string& driver);

}  // namespace aesbench::linux
