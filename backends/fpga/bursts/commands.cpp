#include "fpga/bursts/commands.hpp"

#include <bit>

#include "aesbench/chain.hpp"

namespace aesbench::fpga {
namespace {

// The core numbers the units of a run by itself, within these limits.
constexpr std::size_t shortest_unit = 2 * block_bytes;
constexpr std::size_t longest_unit = 4096 * block_bytes;
constexpr std::uint64_t longest_unit_step = 128;

struct UnitNumber {
  std::uint64_t low;
  std::uint64_t high;
};

UnitNumber number_of(const Job& job) { return std::bit_cast<UnitNumber>(iv_block(*job.message)); }

// A header has room for the low 96 bits.
bool fits_in_header(UnitNumber number) { return number.high >> 32 == 0; }

// XTS data units that lie end to end under one key, with evenly spaced numbers.
struct SectorRun {
  std::size_t units = 1;
  std::uint64_t step = 1;
};

bool follows(const Job& before, const Job& job, std::uint64_t step) {
  const Message& last = *before.message;
  const Message& next = *job.message;
  return job.slot == before.slot && next.bytes == last.bytes && next.in == last.in + last.bytes &&
         next.out == last.out + last.bytes && number_of(job).high == number_of(before).high &&
         number_of(job).low - number_of(before).low == step;
}

SectorRun leading_run(std::span<const Job> jobs) {
  const std::size_t bytes = jobs[0].message->bytes;
  if (jobs.size() == 1 || !std::has_single_bit(bytes) || bytes < shortest_unit ||
      bytes > longest_unit) {
    return {};
  }
  SectorRun run{.step = number_of(jobs[1]).low - number_of(jobs[0]).low};
  if (!std::has_single_bit(run.step) || run.step > longest_unit_step) return {};
  while (run.units < jobs.size() && follows(jobs[run.units - 1], jobs[run.units], run.step)) {
    ++run.units;
  }
  return run;
}

// Takes what the core gave after a packet's text, and gives the bytes that the host then copied.
// Decrypted text has left the core before its verdict, so the host takes it back.
std::size_t take_tag(const Job& job, Bytes given, Direction direction) {
  const Message& message = *job.message;
  if (direction == Direction::encrypt) {
    std::copy_n(given.begin(), message.tag.size(), message.tag.begin());
    return message.tag.size();
  }
  *job.authentic = given[0] & 1;
  if (*job.authentic != 0) return 1;
  std::fill_n(message.out, message.bytes, 0);
  return 1 + message.bytes;
}

}  // namespace

Commands::Commands(Dma& dma, Module module, Cipher cipher, Direction direction)
    : dma_(dma),
      framing_(dma, module),
      module_(module),
      cipher_(cipher),
      direction_(direction),
      cbc_streams_(dma, module) {}

Header Commands::header(Operation operation, unsigned slot) const {
  return {.operation = operation,
          .decrypt = direction_ == Direction::decrypt,
          .key_bits = cipher_.key_bits,
          .slot = slot};
}

void Commands::load_key(Bytes key, unsigned slot) {
  const std::size_t bytes = cipher_.key_bits / 8;
  Header command = header(Operation::key, slot);
  command.decrypt = uses_inverse_cipher(cipher_.mode, direction_);
  dma_.send_key(command, key.first(bytes));
  if (cipher_.mode != Mode::xts) return;
  command.decrypt = false;
  command.has_extra = true;
  dma_.send_key(command, key.last(bytes));
}

void Commands::run(std::span<Job> jobs) {
  if (cipher_.mode == Mode::cbc && direction_ == Direction::encrypt) {
    return cbc_streams_.encrypt(jobs, header(Operation::cbc_lane, 0));
  }
  while (!jobs.empty()) {
    jobs = jobs.subspan(send_command(jobs));
    dma_.launch_if_full();
  }
}

std::size_t Commands::send_command(std::span<const Job> jobs) {
  switch (cipher_.mode) {
    case Mode::ecb:
      plain(Operation::ecb, jobs[0]);
      return 1;
    case Mode::cbc:
      plain(Operation::cbc_decrypt, jobs[0]);
      return 1;
    case Mode::ctr:
      plain(Operation::ctr, jobs[0]);
      return 1;
    case Mode::gcm:
      return gcm(jobs);
    case Mode::xts:
      return xts(jobs);
    default:
      refuse_mode(cipher_.mode);
  }
}

void Commands::send_text(const Message& message, std::size_t from, std::size_t bytes) {
  if (bytes == 0) return;
  dma_.send(Bytes(message.in + from, bytes));
  dma_.receive({message.out + from, bytes});
}

void Commands::plain(Operation operation, const Job& job) {
  framing_.send(header(operation, job.slot));
  if (operation != Operation::ecb) framing_.send_beat(job.message->iv);
  send_text(*job.message, 0, job.message->bytes);
}

std::size_t Commands::gcm(std::span<const Job> jobs) {
  if (module_ == Module::burst || jobs.size() == 1) {
    send_packet(*jobs[0].message, header(Operation::gcm, jobs[0].slot));
    receive_tag(jobs[0]);
    return 1;
  }
  jobs = jobs.first(std::min(jobs.size(), most_held_tags));
  for (const Job& job : jobs) {
    Header command = header(Operation::gcm, job.slot);
    command.holds_tag = true;
    command.releases_tags = &job == &jobs.back();
    send_packet(*job.message, command);
  }
  receive_held_tags(jobs);
  return jobs.size();
}

void Commands::send_packet(const Message& message, Header command) {
  command.has_iv = message.iv.size() != Header::nonce_bytes;
  command.has_extra = !message.additional_data.empty();
  command.has_text = message.bytes > 0;
  if (!command.has_iv) command.nonce = message.iv;
  framing_.send(command);
  if (command.has_iv) framing_.send_to_end(message.iv);
  if (command.has_extra) framing_.send_to_end(message.additional_data);
  send_text(message, 0, message.bytes);
  if (command.decrypt) framing_.send_beat(message.tag);
}

void Commands::receive_tag(const Job& job) {
  const bool encrypts = direction_ == Direction::encrypt;
  if (encrypts && job.message->tag.size() == block_bytes) return dma_.receive(job.message->tag);
  const std::span<std::uint8_t> frame = dma_.buffer(encrypts ? block_bytes : 1);
  dma_.receive(frame);
  dma_.afterwards([this, job, frame] { return take_tag(job, frame, direction_); });
}

void Commands::receive_held_tags(std::span<const Job> jobs) {
  const std::span<std::uint8_t> frame = dma_.buffer(jobs.size() * block_bytes);
  dma_.receive(frame);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Bytes beat = frame.subspan(i * block_bytes, block_bytes);
    dma_.afterwards([this, job = jobs[i], beat] { return take_tag(job, beat, direction_); });
  }
}

std::size_t Commands::xts(std::span<const Job> jobs) {
  const Message& first = *jobs[0].message;
  const SectorRun run = leading_run(jobs);
  const std::size_t ragged_bytes = first.bytes % block_bytes;
  const std::size_t tail_bytes = ragged_bytes == 0 ? 0 : block_bytes + ragged_bytes;
  const std::size_t text_bytes = run.units * first.bytes - tail_bytes;

  Header command = header(Operation::xts, jobs[0].slot);
  command.has_iv = !fits_in_header(number_of(jobs[0]));
  command.has_text = text_bytes > 0;
  command.has_tail = tail_bytes > 0;
  if (!command.has_iv) command.nonce = first.iv.first(Header::nonce_bytes);
  if (run.units > 1) {
    command.number = std::countr_zero(first.bytes / block_bytes);
    command.unit_step_log2 = std::countr_zero(run.step);
  }
  framing_.send(command);
  if (command.has_iv) framing_.send_beat(first.iv);
  send_text(first, 0, text_bytes);
  send_text(first, text_bytes, tail_bytes);
  return run.units;
}

}  // namespace aesbench::fpga
