// Writes a message into an operation. This is most of our cost for a short packet.
#pragma once

#include "dpdk/placement.hpp"

namespace aesbench::dpdk {

// What is the same for every message.
template <Form form>
void describe_once(Operation& operation) {
  const Address tag = operation.address_of(operation.tag);
  if (form == Form::aead) operation.sym.aead.digest = {tag.host, tag.device};
  if (form == Form::cipher_and_hash) operation.sym.auth.digest = {tag.host, tag.device};
}

[[gnu::always_inline]] inline void point_at(rte_mbuf& buffer, Address text, std::size_t bytes,
                                            const Places& places) {
  buffer.buf_addr = text.host - places.room_before;
  rte_mbuf_iova_set(&buffer, text.device - places.room_before);
  // A device that wants room gets it for every message, so this never goes back to 0.
  if (places.room_before > 0) buffer.data_off = places.room_before;
  buffer.pkt_len = bytes;
  buffer.data_len = bytes;
  buffer.buf_len = places.room_before + bytes + places.room_after;
}

[[gnu::always_inline]] inline void describe_tag(Operation& operation, std::span<std::uint8_t> tag,
                                                Direction direction, std::uint8_t* verdict) {
  if (direction == Direction::encrypt) {
    operation.delivery.yield = tag.data();
    operation.delivery.tag_bytes = tag.size();
  } else {
    operation.delivery.yield = verdict;
    copy_few(operation.tag, tag.data(), tag.size());
  }
}

template <Form form, bool is_ccm>
[[gnu::always_inline]] inline void describe(Operation& operation, const Message& message,
                                            const Places& places, Direction direction,
                                            void* session, std::uint8_t* verdict) {
  const std::size_t header = header_bytes<form>(message);
  const std::size_t bytes = message.bytes;
  rte_crypto_sym_op& sym = operation.sym;
  operation.op.status = RTE_CRYPTO_OP_STATUS_NOT_PROCESSED;
  operation.delivery.staged_for = places.is_staged ? message.out : nullptr;
  sym.session = session;

  point_at(operation.source, places.source, header + bytes, places);
  sym.m_dst = nullptr;
  if (places.destination.host != places.source.host) {
    sym.m_dst = &operation.destination;
    point_at(operation.destination, places.destination, header + bytes, places);
  }
  copy_few(operation.iv + (is_ccm ? room_before_ccm_nonce : 0), message.iv.data(),
           message.iv.size());

  if constexpr (form == Form::aead) {
    const Address extra =
        places.is_staged ? places.additional_data : operation.address_of(operation.additional_data);
    copy_few(extra.host + (is_ccm ? room_before_ccm_data : 0), message.additional_data.data(),
             message.additional_data.size());
    sym.aead.aad = {extra.host, extra.device};
    sym.aead.data.length = bytes;
  } else {
    sym.cipher.data.length = bytes;
  }
  if constexpr (form == Form::cipher_and_hash) {
    sym.cipher.data.offset = header;
    sym.auth.data.length = header + bytes;
  }
  if constexpr (form != Form::cipher) describe_tag(operation, message.tag, direction, verdict);
}

}  // namespace aesbench::dpdk
