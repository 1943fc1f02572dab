// Turns messages into operations.
#include "dpdk/context.hpp"

#include <fmt/format.h>

#include <deque>

#include "aesbench/chain.hpp"
#include "common/cbc_hmac.hpp"
#include "dpdk/memory.hpp"
#include "dpdk/sessions.hpp"

namespace aesbench::dpdk {
namespace {

// In CCM, DPDK wants room for the driver before the nonce, and before the additional data.
constexpr std::size_t room_before_ccm_nonce = 1;
constexpr std::size_t room_before_ccm_data = 18;

// Where an operation's parts lie. With a hash, the header comes just before each text.
struct Places {
  Address source;
  Address destination;            // the same, in place
  Address additional_data = {};   // if the operation itself is too small for it
  std::uint16_t room_before = 0;  // these two are for the driver's own use
  std::uint16_t room_after = 0;
  bool is_staged = false;
};

void point_at(rte_mbuf& buffer, Address address, std::size_t bytes, const Places& places) {
  buffer.buf_addr = address.host - places.room_before;
  rte_mbuf_iova_set(&buffer, address.device - places.room_before);
  buffer.data_off = places.room_before;
  buffer.pkt_len = bytes;
  buffer.data_len = bytes;
  buffer.buf_len = places.room_before + bytes + places.room_after;
}

std::size_t operations_wanted(const Demand& demand) {
  constexpr std::size_t plenty = 1 << 16;
  constexpr std::size_t pieces_of_a_long_message = 16;
  return std::max(std::min(demand.burst, plenty) * std::min(demand.depth, plenty / 2),
                  pieces_of_a_long_message);
}

template <Form form>
class DeviceContext final : public BurstContext {
 public:
  DeviceContext(CryptoDevice& device, const Request& request, std::span<const Bytes> keys)
      : device_(device),
        cipher_(request.cipher),
        direction_(request.direction),
        is_ccm_(cipher_.mode == Mode::ccm),
        counts_blocks_(cipher_.info().link == Link::counter),
        wants_room_(device.info().min_mbuf_headroom_req + device.info().min_mbuf_tailroom_req > 0),
        works_out_of_place_(device.has(RTE_CRYPTODEV_FF_OOP_LB_IN_LB_OUT)),
        memory_(device, request.demand),
        sessions_(device, request, keys),
        queue_(device, operations_wanted(request.demand), request.settings.number("timeout")) {}

  ~DeviceContext() override {
    if (device_.may_free_memory()) queue_.abandon();
  }

  Buffer allocate(std::size_t bytes) override {
    device_.refuse_a_child();
    return memory_.allocate(bytes);
  }

  void submit(const Burst& burst) override {
    device_.refuse_a_child();
    leaving_nothing_in_flight([&] {
      queue_.report_failure();
      const bool is_uniform = check_messages(burst.messages);
      const std::uint64_t staged_before = staged_;
      const std::uint64_t full_before = queue_.times_full();
      for (std::size_t i = 0; i < burst.messages.size(); ++i) {
        const auto& [message, key] = burst.messages[i];
        if (!is_uniform) use_lengths_of(message);
        void* session = sessions_.of_key(key, queue_);
        if (form == Form::cipher && needs_cutting(message)) [[unlikely]] {
          add_in_pieces(message, session);
        } else {
          add(message, session, &burst.authentic[i]);
        }
      }
      queue_.enqueue();
      burst_ends_.push_back(queue_.added());
      if (burst.cost != nullptr) {
        report(*burst.cost, staged_ - staged_before, queue_.times_full() - full_before);
      }
    });
  }

  void wait() override {
    if (burst_ends_.empty()) return;  // an error has ended them all
    leaving_nothing_in_flight([&] {
      queue_.finish(burst_ends_.front());
      burst_ends_.pop_front();
      queue_.report_failure();
    });
  }

 private:
  template <typename Work>
  void leaving_nothing_in_flight(Work work) {
    try {
      work();
    } catch (...) {
      queue_.abandon();
      burst_ends_.clear();
      throw;
    }
  }

  static void report(Cost& cost, std::uint64_t staged, std::uint64_t times_full) {
    cost.counters = {{"staged_operations", static_cast<double>(staged)},
                     {"queue_full", static_cast<double>(times_full)}};
    if (staged > 0) cost.note = "includes copying each message into DPDK's memory and back";
  }

  // The bytes before the text that the hash covers.
  static std::size_t header_bytes(const Message& message) {
    return form == Form::cipher_and_hash ? message.additional_data.size() + block_bytes : 0;
  }

  // Throws Unsupported before any work is done. Returns whether all suit the sessions in use.
  bool check_messages(std::span<const KeyedMessage> messages) const {
    bool is_uniform = true;
    for (const auto& [message, key] : messages) {
      check_text(message);
      if (sessions_.are_for(Lengths::of(message))) [[likely]]
        continue;
      is_uniform = false;
      const std::string cause = why_device_lacks(device_, cipher_, Lengths::of(message));
      if (!cause.empty()) throw Unsupported(cause);
    }
    return is_uniform;
  }

  void check_text(const Message& message) const {
    if (message.bytes + header_bytes(message) > most_operation_bytes && !cipher_.streams()) {
      throw Unsupported("in this mode a message must fit one of DPDK's buffers, of 63 KiB");
    }
    // No capability tells, and crypto_aesni_mb does not survive it.
    if (form == Form::cipher_and_hash && message.bytes == 0) {
      throw Unsupported("DPDK's drivers take no empty text in CBC");
    }
  }

  void use_lengths_of(const Message& message) {
    if (!sessions_.are_for(Lengths::of(message))) sessions_.use(Lengths::of(message));
  }

  // Some drivers count in only the last 32 bits of CTR's block, and no capability says which.
  bool needs_cutting(const Message& message) const {
    if (message.bytes > most_operation_bytes) return true;
    return counts_blocks_ && message.iv[12] == 0xff && message.iv[13] == 0xff;
  }

  [[gnu::noinline]] void add_in_pieces(const Message& message, void* session) {
    Chain chain(cipher_.mode, direction_);
    chain.start(iv_block(message));
    for (std::size_t done = 0; done < message.bytes;) {
      const std::size_t bytes =
          std::min<std::uint64_t>(message.bytes - done, chain.bytes_before_carry());
      chain.for_each_chunk(message.in + done, message.out + done, bytes, most_operation_bytes,
                           [&](const Chunk& it) {
                             const Bytes iv = Bytes(it.iv).first(message.iv.size());
                             add({iv, {}, it.in, it.out, it.bytes, {}}, session, nullptr);
                             if (chain.serial()) queue_.finish_all();
                           });
      done += bytes;
    }
  }

  [[gnu::always_inline]] void add(const Message& message, void* session, std::uint8_t* verdict) {
    // Staging may wait on the queue, but never takes this operation.
    Operation& operation = queue_.next();
    if (const std::optional<Places> places = where_it_lies(message)) [[likely]] {
      describe(operation, message, *places, session, verdict);
    } else {
      add_staged(operation, message, session, verdict);
    }
    queue_.add(operation);
  }

  // With its padding, which the driver may write.
  std::size_t room_for_additional_data(const Message& message) const {
    if (form != Form::aead) return 0;
    return message.additional_data.size() + room_before_ccm_data + block_bytes;
  }

  // Empty if the device cannot work on the message there.
  [[gnu::always_inline]] std::optional<Places> where_it_lies(const Message& message) const {
    if (wants_room_ || room_for_additional_data(message) > sizeof(Operation::additional_data)) {
      return std::nullopt;
    }
    const std::size_t header = header_bytes(message);
    const Address source = memory_.find(message.in, header, message.bytes);
    if (source.host == nullptr) return std::nullopt;
    Address destination = source;
    if (message.in != message.out) {
      destination = memory_.find(message.out, header, message.bytes);
      if (destination.host == nullptr || !works_out_of_place_) return std::nullopt;
    }
    if constexpr (form == Form::cipher_and_hash) {
      const bool encrypting = direction_ == Direction::encrypt;
      if (common::packet_in_line(message, encrypting ? message.out : message.in).empty()) {
        return std::nullopt;
      }
      // A driver copies the header from the source to the destination, which must change nothing.
      if (message.in != message.out && std::memcmp(source.host, destination.host, header) != 0) {
        return std::nullopt;
      }
    }
    return Places{source, destination};
  }

  [[gnu::noinline]] void add_staged(Operation& operation, const Message& message, void* session,
                                    std::uint8_t* verdict) {
    const std::uint16_t before = RTE_CACHE_LINE_ROUNDUP(device_.info().min_mbuf_headroom_req);
    const std::uint16_t after = device_.info().min_mbuf_tailroom_req;
    const std::size_t header = header_bytes(message);
    const std::size_t packet = RTE_CACHE_LINE_ROUNDUP(before + header + message.bytes + after);
    const Address room = memory_.stage(packet + room_for_additional_data(message), queue_);
    const Address text = room + before;
    if (form == Form::cipher_and_hash) {
      std::ranges::copy(message.iv, std::ranges::copy(message.additional_data, text.host).out);
    }
    std::copy_n(message.in, message.bytes, text.host + header);
    describe(operation, message, {text, text, room + packet, before, after, true}, session,
             verdict);
    ++staged_;
  }

  [[gnu::always_inline]] void describe(Operation& operation, const Message& given,
                                       const Places& places, void* session,
                                       std::uint8_t* verdict) const {
    const Message message = given;  // the compiler must assume that our stores change the original
    const std::size_t header = header_bytes(message);
    const bool in_place = places.source.host == places.destination.host;
    const bool is_ccm = form == Form::aead && is_ccm_;
    const bool checks_tag = form != Form::cipher && direction_ == Direction::decrypt;
    const bool makes_tag = form != Form::cipher && !checks_tag;

    rte_crypto_sym_op& sym = operation.sym;
    sym.session = session;
    sym.m_dst = in_place ? nullptr : &operation.destination;
    point_at(operation.source, places.source, header + message.bytes, places);
    if (!in_place)
      point_at(operation.destination, places.destination, header + message.bytes, places);
    copy_few(operation.iv + (is_ccm ? room_before_ccm_nonce : 0), message.iv.data(),
             message.iv.size());
    if (checks_tag) copy_few(operation.tag, message.tag.data(), message.tag.size());

    const Address tag = operation.address_of(operation.tag);
    if constexpr (form == Form::aead) {
      const Address extra = places.is_staged ? places.additional_data
                                             : operation.address_of(operation.additional_data);
      copy_few(extra.host + (is_ccm ? room_before_ccm_data : 0), message.additional_data.data(),
               message.additional_data.size());
      sym.aead.data.length = message.bytes;
      sym.aead.aad = {extra.host, extra.device};
      sym.aead.digest = {tag.host, tag.device};
    } else {
      sym.cipher.data.offset = header;
      sym.cipher.data.length = message.bytes;
    }
    if constexpr (form == Form::cipher_and_hash) {
      sym.auth.data.length = header + message.bytes;
      sym.auth.digest = {tag.host, tag.device};
    }

    operation.delivery = {.out = message.out,
                          .staged = places.is_staged ? places.destination.host + header : nullptr,
                          .tag = makes_tag ? message.tag.data() : nullptr,
                          .verdict = checks_tag ? verdict : nullptr,
                          .bytes = static_cast<std::uint16_t>(message.bytes),
                          .tag_bytes = static_cast<std::uint8_t>(message.tag.size())};
  }

  CryptoDevice& device_;
  Cipher cipher_;
  Direction direction_;
  bool is_ccm_;
  bool counts_blocks_;
  bool wants_room_;  // around each text, and only the staging area has that
  bool works_out_of_place_;
  Memory memory_;
  Sessions sessions_;
  Queue queue_;
  std::deque<std::uint64_t> burst_ends_;  // of those in flight, as counts of operations
  std::uint64_t staged_ = 0;
};

}  // namespace

std::unique_ptr<BurstContext> open_context(CryptoDevice& device, const Request& request,
                                           std::span<const Bytes> keys) {
  switch (form_of(request.cipher.mode)) {
    case Form::cipher:
      return std::make_unique<DeviceContext<Form::cipher>>(device, request, keys);
    case Form::aead:
      return std::make_unique<DeviceContext<Form::aead>>(device, request, keys);
    default:
      return std::make_unique<DeviceContext<Form::cipher_and_hash>>(device, request, keys);
  }
}

}  // namespace aesbench::dpdk
