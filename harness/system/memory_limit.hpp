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

}  // namespace aesbench
