// Each command returns its exit status, or throws one of the types in error.hpp.
#pragma once

#include <string>
#include <vector>

#include "measure/outcome.hpp"
#include "system/files.hpp"

namespace aesbench {

inline constexpr int status_ok = 0;
inline constexpr int status_failed = 1;
inline constexpr int status_bad_input = 2;
inline constexpr int status_unavailable = 3;

struct SweepOptions {
  PlanOptions plan;
  MeasureOptions measure;
  std::string format = "table";
  std::string unit = "bytes";
  std::string output;
  bool in_place = false;
  bool dry_run = false;
  bool resume = false;
  std::optional<double> time_limit;
  std::optional<double> p99;  // for `capacity`
};
int sweep_command(const Backends& backends, SweepOptions options);

// Each takes some of a sweep's options.
int profile_command(const Backends& backends, const SweepOptions& options);
int capacity_command(const Backends& backends, const SweepOptions& options);

// With no backend, no setting and no other format, the list is an overview on one screen.
struct ListOptions {
  std::vector<std::string> backends;
  std::vector<std::string> settings;
  std::string format = "table";
};
int list_command(const Backends& backends, const ListOptions& options);

struct VerifyOptions {
  std::vector<std::string> backends = {"all"};
  std::vector<std::string> settings;
  std::vector<std::string> ciphers = {"all"};
  std::vector<std::string> directions = {"both"};
  std::vector<std::string> files;
  std::uint64_t seed = 1;
};
int verify_command(const Backends& backends, const VerifyOptions& options);

struct EncOptions {
  std::string backend;
  std::vector<std::string> settings;
  std::string cipher;
  std::string key;
  std::string key_file;
  std::string iv;
  std::string in = "-";
  std::string out = "-";
  bool decrypt = false;
  bool no_padding = false;
  // XTS, by sectors
  std::string sector_size;
  std::string first_sector;
  bool large_sector_numbers = false;
};
int enc_command(const Backends& backends, const EncOptions& options);

struct DumpOptions {
  std::string backend;
  std::vector<std::string> settings;
  std::string cipher = "aes-128-ecb";
  std::string direction = "encrypt";
  std::string format = "text";
  std::string output = "-";
};
int dump_command(const Backends& backends, const DumpOptions& options);

// What a command would read and write.
FilesInUse files_of(const Backends& backends, const SweepOptions& options);
FilesInUse files_of(const Backends& backends, const VerifyOptions& options);
FilesInUse files_of(const Backends& backends, const EncOptions& options);
FilesInUse files_of(const Backends& backends, const DumpOptions& options);

// Replaces this process by Python, which runs the analysis package on `arguments`.
[[noreturn]] void exec_analysis(const std::vector<std::string>& arguments);

// Says why the run is incomplete, if it is, and gives its status.
int closing_status(const std::vector<ProbedTarget>& targets, bool any_failed, bool any_ran);

}  // namespace aesbench
