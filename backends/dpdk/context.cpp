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
  Address destination;           // the same, in place
  Address additional_data = {};  // if it is staged
  bool is_staged = false;
};

// Those of a message's input and output.
struct Buffers {
  Range in;
  Range out;
};

// No capability tells that this driver takes no more than an mbuf of the usual size.
std::size_t longest_operation(const CryptoDevice& device) {
  const bool is_virtio = device.info().driver_name == std::string_view("crypto_virtio");
  return is_virtio ? RTE_MBUF_DEFAULT_DATAROOM : most_operation_bytes;
}

Yield yield_of(const Request& request) {
  if (!request.cipher.authenticates()) return Yield::nothing;
  return request.direction == Direction::encrypt ? Yield::tag : Yield::verdict;
}

std::size_t operations_wanted(const Demand& demand) {
  constexpr std::size_t plenty = 1 << 16;
  constexpr std::size_t pieces_of_a_long_message = 16;
  return std::max(std::min(demand.burst, plenty) * std::min(demand.depth, plenty / 2),
                  pieces_of_a_long_message);
}

template <Form form, bool is_ccm = false>
class DeviceContext final : public BurstContext {
 public:
  DeviceContext(CryptoDevice& device, const Request& request, std::span<const Bytes> keys)
      : device_(device),
        cipher_(request.cipher),
        direction_(request.direction),
        most_bytes_(longest_operation(device)),
        streams_(cipher_.streams()),
        counts_blocks_(cipher_.info().link == Link::counter),
        room_before_(RTE_CACHE_LINE_ROUNDUP(device.info().min_mbuf_headroom_req)),
        room_after_(device.info().min_mbuf_tailroom_req),
        works_out_of_place_(device.has(RTE_CRYPTODEV_FF_OOP_LB_IN_LB_OUT)),
        memory_(device, request.demand),
        sessions_(device, request, keys),
        queue_(device, operations_wanted(request.demand), yield_of(request),
               request.settings.number("timeout")) {
    if (form == Form::cipher) sessions_.use({cipher_.iv_bytes(), 0, 0});
    for (Operation& operation : queue_.all_operations()) {
      operation.source.data_off = room_before_;
      const Address tag = operation.address_of(operation.tag);
      if (form == Form::aead) operation.sym.aead.digest = {tag.host, tag.device};
      if (form == Form::cipher_and_hash) operation.sym.auth.digest = {tag.host, tag.device};
    }
  }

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
      for (std::size_t done = 0; done < burst.messages.size();) {
        const std::size_t count =
            is_uniform ? add_usual(burst.messages.subspan(done), &burst.authentic[done]) : 0;
        if (count == 0) add_any(burst.messages[done], &burst.authentic[done]);
        done += std::max<std::size_t>(count, 1);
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
    if (staged > 0) cost.note = "includes copying messages into DPDK's memory and back";
  }

  // The bytes before the text that the hash covers.
  static std::size_t header_bytes(const Message& message) {
    return form == Form::cipher_and_hash ? message.additional_data.size() + block_bytes : 0;
  }

  // Throws Unsupported before any work is done. Returns whether all suit the sessions in use.
  bool check_messages(std::span<const KeyedMessage> messages) const {
    if (form == Form::cipher && streams_) return true;
    const Lengths in_use = sessions_.lengths();
    bool is_uniform = true;
    for (const auto& [message, key] : messages) {
      if (message.bytes + header_bytes(message) > most_bytes_) refuse_long_message();
      if (form == Form::cipher || Lengths::of(message) == in_use) [[likely]]
        continue;
      is_uniform = false;
      const std::string cause = why_device_lacks(device_, cipher_, Lengths::of(message));
      if (!cause.empty()) throw Unsupported(cause);
    }
    return is_uniform;
  }

  [[noreturn]] void refuse_long_message() const {
    throw Unsupported(fmt::format(
        "in this mode a message must fit one of DPDK's buffers, of {} KiB", most_bytes_ >> 10));
  }

  // The timed loop. It stops at a message that needs more than describing, or when the ring ends.
  // Returns how many it took.
  [[gnu::noinline]] std::size_t add_usual(std::span<const KeyedMessage> messages,
                                          std::uint8_t* verdicts) {
    const std::span<Operation> operations = queue_.free_operations();
    const std::size_t most = std::min(messages.size(), operations.size());
    const Buffers buffers = buffers_for(messages.front().message);
    const std::span<void* const> sessions = sessions_.all();
    std::size_t count = 0;
    for (; count < most; ++count) {
      const auto& [message, key] = messages[count];
      void* session = sessions[key];
      if (session == nullptr || needs_cutting(message)) [[unlikely]]
        break;
      if (!can_stay(message, buffers)) [[unlikely]]
        break;
      describe(operations[count], message, places_in(buffers, message), session, verdicts + count);
    }
    queue_.add(count);
    return count;
  }

  void add_any(const KeyedMessage& keyed, std::uint8_t* verdict) {
    const auto& [message, key] = keyed;
    if (form != Form::cipher && Lengths::of(message) != sessions_.lengths()) {
      sessions_.use(Lengths::of(message));
    }
    void* session = sessions_.of_key(key, queue_);
    needs_cutting(message) ? add_in_pieces(message, session) : add_one(message, session, verdict);
  }

  // Some drivers count in only the last 32 bits of CTR's block, and no capability says which.
  bool needs_cutting(const Message& message) const {
    if (form != Form::cipher) return false;
    if (message.bytes > most_bytes_) return true;
    return counts_blocks_ && message.iv[12] == 0xff && message.iv[13] == 0xff;
  }

  void add_in_pieces(const Message& message, void* session) {
    Chain chain(cipher_.mode, direction_);
    chain.start(iv_block(message));
    for (std::size_t done = 0; done < message.bytes;) {
      const std::size_t bytes =
          std::min<std::uint64_t>(message.bytes - done, chain.bytes_before_carry());
      chain.for_each_chunk(message.in + done, message.out + done, bytes, most_bytes_,
                           [&](const Chunk& it) {
                             const Bytes iv = Bytes(it.iv).first(message.iv.size());
                             add_one({iv, {}, it.in, it.out, it.bytes, {}}, session, nullptr);
                             if (chain.serial()) queue_.finish_all();
                           });
      done += bytes;
    }
  }

  void add_one(const Message& message, void* session, std::uint8_t* verdict) {
    Operation& operation = queue_.free_operations().front();
    const Buffers buffers = buffers_for(message);
    const Places places = can_stay(message, buffers) ? places_in(buffers, message) : stage(message);
    describe(operation, message, places, session, verdict);
    queue_.add(1);
  }

  // With its padding, which the driver may write.
  std::size_t room_for_additional_data(const Message& message) const {
    if (form != Form::aead) return 0;
    return message.additional_data.size() + room_before_ccm_data + block_bytes;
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
    const std::size_t header = header_bytes(message);
    if (!buffers.in.holds(message.in, header, message.bytes)) return false;
    if (message.in != message.out) {
      if (!works_out_of_place_ || !buffers.out.holds(message.out, header, message.bytes)) {
        return false;
      }
    }
    if (form != Form::cipher_and_hash) return true;

    const bool encrypting = direction_ == Direction::encrypt;
    if (common::packet_in_line(message, encrypting ? message.out : message.in).empty())
      return false;
    // A driver copies the header from the source to the destination, which must change nothing.
    return message.in == message.out ||
           std::memcmp(message.in - header, message.out - header, header) == 0;
  }

  [[gnu::always_inline]] static Places places_in(const Buffers& buffers, const Message& message) {
    const std::size_t header = header_bytes(message);
    return {buffers.in.address_of(message.in, header), buffers.out.address_of(message.out, header)};
  }

  Places stage(const Message& message) {
    const std::size_t header = header_bytes(message);
    const std::size_t packet =
        RTE_CACHE_LINE_ROUNDUP(room_before_ + header + message.bytes + room_after_);
    const Address room = memory_.stage(packet + room_for_additional_data(message), queue_);
    const Address text = room + room_before_;
    if (form == Form::cipher_and_hash) {
      std::ranges::copy(message.iv, std::ranges::copy(message.additional_data, text.host).out);
    }
    std::copy_n(message.in, message.bytes, text.host + header);
    ++staged_;
    return {text, text, room + packet, true};
  }

  [[gnu::always_inline]] void point_at(rte_mbuf& buffer, Address text, std::size_t bytes,
                                       bool is_staged) const {
    const std::size_t before = is_staged ? room_before_ : 0;
    buffer.buf_addr = text.host - before;
    rte_mbuf_iova_set(&buffer, text.device - before);
    buffer.pkt_len = bytes;
    buffer.data_len = bytes;
    buffer.buf_len = before + bytes + (is_staged ? room_after_ : 0);
  }

  [[gnu::always_inline]] void describe(Operation& operation, const Message& message,
                                       const Places& places, void* session,
                                       std::uint8_t* verdict) const {
    const std::size_t header = header_bytes(message);
    const std::size_t bytes = message.bytes;
    rte_crypto_sym_op& sym = operation.sym;
    operation.op.status = RTE_CRYPTO_OP_STATUS_NOT_PROCESSED;
    operation.delivery.staged_for = places.is_staged ? message.out : nullptr;
    sym.session = session;

    point_at(operation.source, places.source, header + bytes, places.is_staged);
    sym.m_dst = nullptr;
    if (places.destination.host != places.source.host) {
      sym.m_dst = &operation.destination;
      point_at(operation.destination, places.destination, header + bytes, false);
    }
    copy_few(operation.iv + (is_ccm ? room_before_ccm_nonce : 0), message.iv.data(),
             message.iv.size());

    if constexpr (form == Form::aead) {
      const Address extra = places.is_staged ? places.additional_data
                                             : operation.address_of(operation.additional_data);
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
    if constexpr (form != Form::cipher) describe_tag(operation, message.tag, verdict);
  }

  [[gnu::always_inline]] void describe_tag(Operation& operation, std::span<std::uint8_t> tag,
                                           std::uint8_t* verdict) const {
    if (direction_ == Direction::encrypt) {
      operation.delivery.yield = tag.data();
      operation.delivery.tag_bytes = tag.size();
    } else {
      operation.delivery.yield = verdict;
      copy_few(operation.tag, tag.data(), tag.size());
    }
  }

  CryptoDevice& device_;
  Cipher cipher_;
  Direction direction_;
  std::size_t most_bytes_;  // in one operation
  bool streams_;
  bool counts_blocks_;
  // That the driver wants around each text. Only the staging area has any.
  std::uint16_t room_before_;
  std::uint16_t room_after_;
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
      if (request.cipher.mode == Mode::ccm) {
        return std::make_unique<DeviceContext<Form::aead, true>>(device, request, keys);
      }
      return std::make_unique<DeviceContext<Form::aead>>(device, request, keys);
    default:
      return std::make_unique<DeviceContext<Form::cipher_and_hash>>(device, request, keys);
  }
}

}  // namespace aesbench::dpdk
