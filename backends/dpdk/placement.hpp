// Decides where the device finds each message: where it lies, or in the staging area.
#pragma once

#include <algorithm>

#include "common/cbc_hmac.hpp"
#include "dpdk/algorithm.hpp"
#include "dpdk/memory.hpp"

namespace aesbench::dpdk {

// Where an operation's parts lie. With a hash, the header comes just before each text.
struct Places {
  Address source;
  Address destination;           // the same, in place
  Address additional_data = {};  // if it is staged
  bool is_staged = false;
  std::uint16_t room_before = 0;  // these two are for the driver's own use
  std::uint16_t room_after = 0;
};

// Those of a message's input and output.
struct Buffers {
  Range in;
  Range out;
};

// The bytes before the text that the hash covers.
template <Form form>
std::size_t header_bytes(const Message& message) {
  return form == Form::cipher_and_hash ? message.additional_data.size() + block_bytes : 0;
}

template <Form form>
class Placement {
 public:
  Placement(const CryptoDevice& device, const Request& request)
      : memory_(device, request.demand),
        room_before_(RTE_CACHE_LINE_ROUNDUP(device.info().min_mbuf_headroom_req)),
        room_after_(device.info().min_mbuf_tailroom_req),
        works_out_of_place_(device.has(RTE_CRYPTODEV_FF_OOP_LB_IN_LB_OUT)),
        encrypting_(request.direction == Direction::encrypt) {}

  Buffer allocate(std::size_t bytes) { return memory_.allocate(bytes); }
  std::uint64_t staged() const { return staged_; }

  // For the queue's next operation. The three steps below serve a run of messages.
  Places place(const Message& message, Queue& queue) {
    const Buffers buffers = buffers_for(message);
    return can_stay(message, buffers) ? places_in(buffers, message) : stage(message, queue);
  }

  // They hold nothing if it must be staged wherever it lies. That depends only on the lengths that
  // a session fixes.
  Buffers buffers_for(const Message& message) const {
    if (room_before_ + room_after_ > 0 ||
        room_for_additional_data(message) > sizeof(Operation::additional_data)) {
      return {};
    }
    return {memory_.range_of(message.in), memory_.range_of(message.out)};
  }

  // Whether the device can work on the message where it lies.
  [[gnu::always_inline]] bool can_stay(const Message& message, const Buffers& buffers) const {
    const std::size_t header = header_bytes<form>(message);
    if (!buffers.in.holds(message.in, header, message.bytes)) return false;
    if (message.in != message.out) {
      if (!works_out_of_place_ || !buffers.out.holds(message.out, header, message.bytes)) {
        return false;
      }
    }
    if (form != Form::cipher_and_hash) return true;

    if (common::packet_in_line(message, encrypting_ ? message.out : message.in).empty())
      return false;
    // A driver copies the header from the source to the destination, which must change nothing.
    return message.in == message.out ||
           std::memcmp(message.in - header, message.out - header, header) == 0;
  }

  [[gnu::always_inline]] static Places places_in(const Buffers& buffers, const Message& message) {
    const std::size_t header = header_bytes<form>(message);
    return {buffers.in.address_of(message.in, header), buffers.out.address_of(message.out, header)};
  }

 private:
  // With its padding, which the driver may write.
  static std::size_t room_for_additional_data(const Message& message) {
    if (form != Form::aead) return 0;
    return message.additional_data.size() + room_before_ccm_data + block_bytes;
  }

  Places stage(const Message& message, Queue& queue) {
    const std::size_t header = header_bytes<form>(message);
    const std::size_t packet =
        RTE_CACHE_LINE_ROUNDUP(room_before_ + header + message.bytes + room_after_);
    const Address room = memory_.stage(packet + room_for_additional_data(message), queue);
    const Address text = room + room_before_;
    if (form == Form::cipher_and_hash) {
      std::ranges::copy(message.iv, std::ranges::copy(message.additional_data, text.host).out);
    }
    std::copy_n(message.in, message.bytes, text.host + header);
    ++staged_;
    return {text, text, room + packet, true, room_before_, room_after_};
  }

  Memory memory_;
  // That the driver wants around each text. Only the staging area has any.
  std::uint16_t room_before_;
  std::uint16_t room_after_;
  bool works_out_of_place_;
  bool encrypting_;
  std::uint64_t staged_ = 0;
};

}  // namespace aesbench::dpdk
