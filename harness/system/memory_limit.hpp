#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace aesbench {

// The tightest limit on this process's control group or on any above it, in version 1 or 2.
// `root` is where /proc and /sys are.
std::optional<std::uint64_t> cgroup_memory_limit(const std::filesystem::path& root = "/");

// The least of physical memory, that limit, and the limits on address space and data.
std::uint64_t usable_memory();

// Past a control group's limit Linux kills. After this, an allocation fails instead, which a
// program can report. Programs that this one starts inherit that.
void hold_data_to_cgroup_limit();

}  // namespace aesbench
