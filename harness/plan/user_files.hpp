// The files that settings name: a user's library, program or core, and a trace.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "aesbench/sweep.hpp"
#include "api/selection.hpp"
#include "system/files.hpp"

namespace aesbench {

// Those that --set and --workload name.
FilesInUse files_of_settings(const Backends& backends, const std::vector<std::string>& settings);
FilesInUse files_of_plan(const Backends& backends, const PlanOptions& options);

// The target's settings that name a file, as "BACKEND.NAME" and the path.
std::map<std::string, std::string> paths_of(const Target& target);

// Whether it says so, or runs a user's machine code or Verilog in this process. Our emulators bound
// a program by its cycles, so that needs no time limit.
bool can_hang(const Target& target);

// For Suspect: how long so much work may take, on the slowest machine that we expect.
std::optional<double> work_seconds(const Target& target, double bytes, double keys = 1);

// A path tells of its owner, so results show only the shortest end of it that no other of
// `paths` has.
std::map<std::string, std::string> shortest_ends(const std::vector<std::string>& paths);

// Whether `name`, from a stored row, may stand for the file at `path`.
bool is_end_of(const std::string& name, const std::string& path);

}  // namespace aesbench
