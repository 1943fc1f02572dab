// Turns a capture's frames into the messages that ESP encrypts.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "workload/capture/flows.hpp"
#include "workload/capture/packet.hpp"
#include "workload/workload.hpp"

namespace aesbench {

// A capture of several interfaces shows a packet once on each that it passes. Packets that look
// alike count as often as any one interface showed them.
class Sightings {
 public:
  bool is_repeat(const Frame& frame, const Packet& packet);

 private:
  struct Seen {
    std::map<std::uint64_t, std::uint64_t> times_by_place;
    std::uint64_t most_times = 0;
  };

  std::unordered_map<std::size_t, Seen> by_packet_;
  std::deque<std::size_t> oldest_first_;
};

class Traffic {
 public:
  explicit Traffic(const HowToRead& reading) : reading_(reading) {}

  void add(const Frame& frame);

  // Its note says what was left out or inferred. Throws InputError if there is no message.
  Workload finish(Ending ending);

 private:
  // How many frames or packets there were of each kind.
  struct Census {
    std::uint64_t not_ip = 0, cut_off = 0, hidden_wifi = 0, unknown_link = 0, repeats = 0;
    std::uint64_t inferred = 0, offloaded = 0, esp = 0, short_esp = 0;
    unsigned unknown_link_type = 0;
  };

  void leave_out(const Frame& frame, LinkPayload::Kind kind);
  bool take_as_esp(const Frame& frame, const Packet& packet);
  void add_esp(std::uint64_t esp_bytes);
  void add_clear(const Frame& frame, const Packet& packet);
  void note_flow_and_time(const Frame& frame, std::uint64_t new_messages);
  std::string note(Ending ending) const;

  HowToRead reading_;
  Lengths lengths_;
  Flows flows_;
  std::vector<std::uint32_t> flow_of_message_;
  std::optional<Timestamp> first_time_;
  std::vector<double> time_of_message_;  // since the first, and only of those that have one
  Census census_;
  Sightings sightings_;
  std::set<std::string> esp_datagrams_;  // in UDP, with fragments still to come
};

}  // namespace aesbench
