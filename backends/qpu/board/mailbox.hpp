// The firmware's property messages. Nothing here allocates, so a signal handler may use it.
#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <initializer_list>

#include "qpu/board/system.hpp"

namespace aesbench::qpu {

enum class Tag : std::uint32_t {
  clock_rate = 0x00030002,
  max_clock_rate = 0x00030004,
  temperature = 0x00030006,
  allocate = 0x0003000c,
  lock = 0x0003000d,
  unlock = 0x0003000e,
  free = 0x0003000f,
  execute = 0x00030011,
  enable_qpus = 0x00030012,
  throttled = 0x00030046,
  measured_clock_rate = 0x00030047,
};

struct Reply {
  int error = 0;  // the ioctl's errno, EBADMSG if refused, or ENOTSUP if the tag was not handled
  std::uint32_t first = 0, second = 0;
};

// A request has at most four words.
inline Reply ask(System& system, Tag tag, std::initializer_list<std::uint32_t> request,
                 std::uint32_t reply_words = 1) {
  constexpr std::uint32_t accepted = 0x80000000, header_words = 5;
  const auto request_words = static_cast<std::uint32_t>(request.size());
  const std::uint32_t room = std::max(request_words, reply_words);
  std::array<std::uint32_t, header_words + 5> message = {4 * (header_words + room + 1), 0,
                                                         static_cast<std::uint32_t>(tag), 4 * room,
                                                         4 * request_words};
  std::ranges::copy(request, message.begin() + header_words);
  if (const int error = system.property(message.data())) return {error};
  if (message[1] != accepted) return {EBADMSG};
  // Without this check, the request would be taken for the answer.
  if ((message[4] & accepted) == 0) return {ENOTSUP};
  return {0, message[header_words], message[header_words + 1]};
}

}  // namespace aesbench::qpu
