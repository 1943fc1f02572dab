// Which interrupts are an engine's. Linux does not say, and every board names them differently.
#pragma once

#include <functional>
#include <set>

#include "linux/proc_files.hpp"

namespace aesbench::linux {

InterruptLines interrupts_now();

// How far each line rose.
InterruptLines rise(const InterruptLines& before, const InterruptLines& after);

// The lines of the one device that answered at least half of so many requests, beyond what it did
// at rest in as much time. Empty if none did.
std::set<int> answering_lines(const InterruptLines& rise_at_work,
                              const InterruptLines& rise_at_rest, std::size_t requests);

// Finds them, by calling `work`, which makes the requests one after another.
std::set<int> find_answering_lines(const std::function<void()>& work, std::size_t requests);

}  // namespace aesbench::linux
