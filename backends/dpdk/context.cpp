// Takes bursts: checks them, cuts long messages, and keeps them in order.
#include "dpdk/context.hpp"

#include <fmt/format.h>

#include <deque>

#include "aesbench/chain.hpp"
#include "dpdk/description.hpp"
#include "dpdk/sessions.hpp"

namespace aesbench::dpdk {
namespace {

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
        placement_(device, request),
        sessions_(device, request, keys),
        queue_(device, operations_wanted(request.demand), yield_of(request),
               request.settings.number("timeout")) {
    if (form == Form::cipher) sessions_.use({cipher_.iv_bytes(), 0, 0});
    for (Operation& operation : queue_.all_operations()) describe_once<form>(operation);
  }

  ~DeviceContext() override {
    if (device_.may_free_memory()) queue_.abandon();
  }

  Buffer allocate(std::size_t bytes) override {
    device_.refuse_a_child();
    return placement_.allocate(bytes);
  }

  void submit(const Burst& burst) override {
    device_.refuse_a_child();
    leaving_nothing_in_flight([&] {
      queue_.report_failure();
      const bool is_uniform = check_messages(burst.messages);
      const std::uint64_t staged_before = placement_.staged();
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
        report(*burst.cost, placement_.staged() - staged_before, queue_.times_full() - full_before);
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

  bool is_ready() override {
    return burst_ends_.empty() || queue_.has_finished(burst_ends_.front());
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
    if (staged > 0) cost.note = "the time includes copying messages into DPDK's memory and back";
  }

  // Throws Unsupported before any work is done. Returns whether all suit the sessions in use.
  bool check_messages(std::span<const KeyedMessage> messages) const {
    if (form == Form::cipher && streams_) return true;
    const Lengths in_use = sessions_.lengths();
    bool is_uniform = true;
    for (const auto& [message, key] : messages) {
      if (message.bytes + header_bytes<form>(message) > most_bytes_) refuse_long_message();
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
    const Buffers buffers = placement_.buffers_for(messages.front().message);
    const std::span<void* const> sessions = sessions_.at_hand();
    std::size_t count = 0;
    for (; count < most; ++count) {
      const auto& [message, key] = messages[count];
      void* session = sessions[key];
      if (session == nullptr || needs_cutting(message)) [[unlikely]]
        break;
      if (!placement_.can_stay(message, buffers)) [[unlikely]]
        break;
      describe<form, is_ccm>(operations[count], message, placement_.places_in(buffers, message),
                             direction_, session, verdicts + count);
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
    describe<form, is_ccm>(operation, message, placement_.place(message, queue_), direction_,
                           session, verdict);
    queue_.add(1);
  }

  CryptoDevice& device_;
  Cipher cipher_;
  Direction direction_;
  std::size_t most_bytes_;  // in one operation
  bool streams_;
  bool counts_blocks_;
  Placement<form> placement_;
  Sessions sessions_;
  Queue queue_;
  std::deque<std::uint64_t> burst_ends_;  // of those in flight, as counts of operations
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
