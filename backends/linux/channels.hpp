// A context's keys in the kernel, and its messages as the kernel's requests.
#pragma once

#include <set>
#include <vector>

#include "aesbench/burst.hpp"
#include "common/fork_watch.hpp"
#include "common/key_copies.hpp"
#include "linux/routes.hpp"

namespace aesbench::linux {

// The kernel runs one request at a time on a socket. So there is one for each key in each lane, and
// different lanes may work at once.
class Channels {
 public:
  // Throws Unsupported for keys that the driver, or the limit on open files, does not allow.
  Channels(const Route& route, const Request& request, std::span<const Bytes> keys);

  std::size_t key_count() const { return keys_.size(); }

  // Throws Unsupported for a message that the kernel cannot take.
  void prepare(const Burst& burst);

  // After prepare(). Throws DeviceError.
  void run(std::size_t lane, const Burst& burst);

 private:
  // The length of the tag belongs to a socket, so a message with another needs a new one.
  struct Channel {
    Socket socket;
    std::size_t tag_bytes = 0;
    bool is_clean = true;  // a request that fails may leave its bytes behind
  };

  struct Lane {
    std::vector<Channel> channels;  // for each key
    std::vector<std::uint8_t> output;
  };

  Socket open_key(Bytes key, std::size_t tag_bytes) const;
  void leave_the_parents_sockets();
  void check_lengths(const Message& message) const;
  void check_tag_length(std::size_t bytes);
  bool run_message(Lane& lane, const KeyedMessage& keyed) const;
  void run_in_pieces(const Socket& socket, const Message& message) const;
  bool run_with_tag(const Socket& socket, const Message& message,
                    std::vector<std::uint8_t>& output) const;

  const Route& route_;
  Cipher cipher_;
  Direction direction_;
  common::KeyCopies keys_;
  std::size_t longest_request_ = 0;
  std::set<std::size_t> known_tag_bytes_;
  std::vector<Lane> lanes_;
  common::ForkWatch forks_;
};

}  // namespace aesbench::linux
