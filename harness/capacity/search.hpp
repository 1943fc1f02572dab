// Finds the fewest cores on which one library carries a load within a latency. It knows nothing of
// clocks: each rate here is a multiple of the load that is needed.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace aesbench::capacity {

struct Shape {
  std::uint64_t burst = 1;
  std::uint64_t depth = 1;

  auto operator<=>(const Shape&) const = default;
};

// What one run under a load showed.
struct Response {
  bool keeps_up = false;
  std::optional<double> p99 = {};
  std::optional<double> typical_p99 = {};  // of its median repetition, which a rare stall misses
  bool was_contended = false;
  std::size_t trial = 0;  // the library's own number for the run
};

// A library on the machine at hand.
class Library {
 public:
  enum class Length { brief, full };

  virtual ~Library() = default;

  // With bursts back to back. Zero if it cannot run that way.
  virtual double saturated_rate(Shape shape, unsigned threads) = 0;
  virtual Response under_load(Shape shape, unsigned threads, double rate, Length length) = 0;
  // The search then settles for what it has.
  virtual bool is_out_of_time() const = 0;
};

struct Limits {
  std::optional<double> p99;
  std::vector<Shape> shapes;  // the smallest first
  unsigned threads = 1;       // the most that this machine can run
  // More cores add as much again, which is not so where they would share one device.
  bool can_project = true;
};

struct Answer {
  Shape shape;
  unsigned cores = 1;
  unsigned threads = 1;  // that ran, each with the share of one of `cores`
  double headroom = 0;   // the saturated rate of those cores over the need, less one
  Response response = {};
  bool meets = false;
  bool usually_meets = false;  // the search goes by this, so that one stall does not mislead it
  bool missed_through_noise = false;

  bool is_projected() const { return cores > threads; }
};

// Nothing if the library ran in no shape. If it cannot meet the need, its closest try.
std::optional<Answer> search(Library& library, const Limits& limits);

// One that meets the need, with fewer cores, then more headroom; or else the lower latency.
bool is_better(const Answer& one, const Answer& other);

}  // namespace aesbench::capacity
