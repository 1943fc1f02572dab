// libpcap refuses a pcapng file whose interfaces differ in their link type or snap length. The
// libraries that take one cannot be linked into a small static program.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "aesbench/error.hpp"
#include "workload/capture/frame.hpp"

namespace aesbench {
namespace {

class PcapngReader {
 public:
  PcapngReader(std::FILE* stream, const VisitFrame& visit) : stream_(stream), visit_(visit) {}

  Ending read() {
    for (;; ++blocks_) {
      block_.clear();
      if (!read_block()) return block_.empty() ? Ending::whole : Ending::cut_short;
      use_block();
    }
  }

 private:
  enum BlockType : std::uint32_t {
    interface_description = 1,
    old_packet = 2,
    simple_packet = 3,
    enhanced_packet = 6,
    section_header = 0x0a0d0d0a,
  };
  static constexpr std::size_t least_block_bytes = 12;  // its type, and its length at both ends
  static constexpr std::size_t max_block_bytes = 128 << 20;
  static constexpr std::size_t max_interfaces = 1 << 20;

  struct Interface {
    unsigned link_type = 0;
    std::uint32_t snap_bytes = 0;
    std::uint64_t ticks_in_a_second = 1'000'000;
    std::int64_t offset_seconds = 0;
  };

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("block {} is damaged: {}", blocks_ + 1, cause));
  }

  // In the section's byte order, at that offset in the block.
  std::uint32_t number_at(std::size_t offset, std::size_t bytes = 4) const {
    const std::optional<std::uint32_t> value = field_at(block_, offset, bytes);
    if (!value) refuse("it is too short for its type");
    return big_endian_ ? *value : __builtin_bswap32(*value) >> (32 - 8 * bytes);
  }

  // In pieces, so that a wrong length takes no more memory than the file has bytes.
  bool read_up_to(std::size_t bytes) {
    constexpr std::size_t piece_bytes = 1 << 16;
    while (block_.size() < bytes) {
      const std::size_t had = block_.size();
      const std::size_t wanted = std::min(bytes - had, piece_bytes);
      block_.resize(had + wanted);
      block_.resize(had + std::fread(block_.data() + had, 1, wanted, stream_));
      if (block_.size() < had + wanted) return false;
    }
    return true;
  }

  // As after a power cut. If it has read on and says no, the block is damaged anyway.
  bool only_zeros_remain() const {
    if (std::ranges::count(block_, 0) != std::ssize(block_)) return false;
    int byte = 0;
    while (byte == 0) byte = std::fgetc(stream_);
    return byte == EOF;
  }

  // False at the file's end.
  bool read_block() {
    if (!read_up_to(least_block_bytes)) return false;
    if (only_zeros_remain()) return false;
    if (number_at(0) == section_header) {
      big_endian_ = block_[8] == 0x1a;
      if (number_at(8) != 0x1a2b3c4d) refuse("it has no byte order mark");
    }
    const std::size_t bytes = number_at(4);
    if (bytes < least_block_bytes || bytes > max_block_bytes || bytes % 4 != 0) {
      refuse(fmt::format("it claims {} bytes", bytes));
    }
    if (!read_up_to(bytes)) return false;
    if (number_at(bytes - 4) != bytes) refuse("the lengths at its two ends differ");
    block_.resize(bytes - 4);
    return true;
  }

  void use_block() {
    switch (number_at(0)) {
      case section_header:
        if (number_at(12, 2) != 1) refuse("its version of pcapng is not 1");
        return interfaces_.clear();
      case interface_description:
        if (interfaces_.size() == max_interfaces) refuse("there are too many interfaces");
        return interfaces_.push_back(described_interface());
      case enhanced_packet:
        return visit_frame(number_at(8), 28, number_at(20), number_at(24), packet_ticks());
      case old_packet:
        return visit_frame(number_at(8, 2), 28, number_at(20), number_at(24), packet_ticks());
      case simple_packet: {
        const std::uint32_t sent_bytes = number_at(8);
        const std::uint32_t snap_bytes = interface(0).snap_bytes;
        return visit_frame(0, 12, snap_bytes == 0 ? sent_bytes : std::min(sent_bytes, snap_bytes),
                           sent_bytes, std::nullopt);
      }
      default:  // names, statistics and keys
        return;
    }
  }

  Interface described_interface() const {
    constexpr unsigned resolution_option = 9;
    constexpr unsigned offset_option = 14;
    Interface described{number_at(8, 2), number_at(12)};
    for (std::size_t at = 16; at + 4 <= block_.size() && number_at(at, 2) != 0;) {
      const std::size_t bytes = number_at(at + 2, 2);
      if (number_at(at, 2) == resolution_option && bytes == 1) {
        described.ticks_in_a_second = ticks_of_resolution(number_at(at + 4, 1));
      } else if (number_at(at, 2) == offset_option && bytes == 8) {
        const std::uint64_t high = number_at(big_endian_ ? at + 4 : at + 8);
        const std::uint64_t low = number_at(big_endian_ ? at + 8 : at + 4);
        described.offset_seconds = static_cast<std::int64_t>(high << 32 | low);
      }
      at += 4 + (bytes + 3) / 4 * 4;
    }
    return described;
  }

  // A power of ten, or of two if the top bit is set.
  std::uint64_t ticks_of_resolution(unsigned resolution) const {
    const std::uint64_t base = (resolution & 0x80) != 0 ? 2 : 10;
    std::uint64_t ticks = 1;
    for (unsigned power = resolution & 0x7f; power > 0; --power) {
      if (__builtin_mul_overflow(ticks, base, &ticks))
        refuse("its timestamps have too fine a resolution");
    }
    return ticks;
  }

  std::uint64_t packet_ticks() const { return std::uint64_t{number_at(12)} << 32 | number_at(16); }

  static Timestamp time_of(const Interface& where, std::uint64_t ticks) {
    const std::uint64_t whole_seconds = ticks / where.ticks_in_a_second;
    return {static_cast<double>(whole_seconds) + static_cast<double>(where.offset_seconds),
            static_cast<double>(ticks % where.ticks_in_a_second) /
                static_cast<double>(where.ticks_in_a_second)};
  }

  const Interface& interface(std::uint32_t index) const {
    if (index >= interfaces_.size()) refuse(fmt::format("there is no interface {}", index));
    return interfaces_[index];
  }

  void visit_frame(std::uint32_t index, std::size_t start, std::uint32_t captured_bytes,
                   std::uint32_t sent_bytes, std::optional<std::uint64_t> ticks) const {
    if (captured_bytes > block_.size() - start) refuse("its frame is longer than the block");
    Frame frame{interface(index).link_type, Bytes(block_).subspan(start, captured_bytes),
                sent_bytes};
    if (interfaces_.size() > 1) frame.interface = index;
    if (ticks) frame.time = time_of(interface(index), *ticks);
    visit_(frame);
  }

  std::FILE* stream_;
  const VisitFrame& visit_;
  std::vector<std::uint8_t> block_;
  std::uint64_t blocks_ = 0;
  bool big_endian_ = false;
  std::vector<Interface> interfaces_;
};

}  // namespace

Ending read_pcapng(std::FILE* stream, const VisitFrame& visit) {
  return PcapngReader(stream, visit).read();
}

}  // namespace aesbench
