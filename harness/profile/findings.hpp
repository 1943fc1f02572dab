// What a profile runs, and what it has found so far.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "results/row.hpp"
#include "system/core_kinds.hpp"

namespace aesbench::profile {

enum class Job { packets, disk, bulk };

// One column of the table.
struct Work {
  Job job;
  Cipher cipher;
  const char* heading;
};

// Within a job, the first is AES's usual mode and the second is its rival. Bulk has CBC too, since
// many engines do nothing else.
inline constexpr std::array all_work = {
    Work{Job::packets, {Mode::gcm, 128}, "GCM-128"},
    Work{Job::packets, {Mode::chacha20_poly1305, 256}, "ChaCha20"},
    Work{Job::disk, {Mode::xts, 256}, "XTS-256"},
    Work{Job::disk, {Mode::adiantum, 256}, "Adiantum"},
    Work{Job::bulk, {Mode::gcm, 128}, "GCM-128"},
    Work{Job::bulk, {Mode::chacha20_poly1305, 256}, "ChaCha20"},
    Work{Job::bulk, {Mode::cbc, 128}, "CBC-128"}};

// What does the work.
struct Place {
  enum class Kind { first_core, other_core, all_cores, engine, gpu };

  Kind kind = Kind::first_core;
  std::string name = {};  // of the kind of core, or the number of cores
  CpuList cpus = {};
};

// One line of the table: a backend in one place. Its rates are in bytes a second, by column and
// then direction, and 0 where it has none. Of several drivers for a cipher, it keeps the fastest.
struct Line {
  Place place;
  std::string backend;
  bool can_be_deployed = true;
  std::array<std::array<double, 2>, all_work.size()> rates = {};
  std::string device = {};  // of an engine or a GPU; the first, if it has several drivers
  // Then its figures are not advised on. The backend's lines in other places may still be.
  bool has_failed = false;

  // Of work that is half in each direction. It is 0 unless both ran.
  double rate_both_ways(std::size_t column) const;
};

struct Machine {
  std::string board;
  std::string processor;
  std::vector<CoreKind> cores;
  bool has_aes = false;
  std::string system;
  std::string power_saving = {};
};

struct Findings {
  Machine machine;
  std::vector<Line> lines = {};
  std::map<std::string, std::string> versions = {};  // by backend
  std::set<std::string> own_copies = {};             // backends whose library came with aesbench
  std::set<std::string> failed = {};        // backends, with the settings that name a driver
  std::set<std::string> idle_engines = {};  // that raised no interrupt in some case
  std::size_t rows = 0;
  std::size_t contended_rows = 0;
  bool was_throttled = false;
  bool is_emulated = false;
  bool is_complete = false;

  Line& line_for(const Place& place, const Case& what);
  void add(const Place& place, std::size_t column, const ResultRow& row, const Case& what);

  // Of the lines in that place whose backends can be deployed. Null if none ran both ways.
  const Line* fastest(Place::Kind place, std::size_t column) const;
};

}  // namespace aesbench::profile
