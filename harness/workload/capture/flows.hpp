#pragma once

#include <string>
#include <unordered_map>

#include "workload/capture/packet.hpp"

namespace aesbench {

// Numbers a capture's flows as they first appear.
class Flows {
 public:
  // Every packet must pass here, so that a datagram's later fragments find its first one's flow.
  void see(const Frame& frame, const Packet& packet);

  // Of the packet seen last. Throws InputError past the limit on keys.
  std::uint32_t number();

 private:
  std::string latest_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::unordered_map<std::string, std::string> flow_of_datagram_;  // with fragments still to come
};

}  // namespace aesbench
