#include "qpu/emulator/vpm.hpp"

namespace aesbench::qpu {
namespace {

unsigned field(std::uint32_t word, unsigned shift, unsigned width) {
  return word >> shift & ((1U << width) - 1);
}

// A field in which 0 stands for the count that does not fit.
unsigned count_field(std::uint32_t word, unsigned shift, unsigned width) {
  return field(word - (1U << shift), shift, width) + 1;
}

std::uint32_t& required(std::optional<std::uint32_t>& setup, const char* complaint) {
  if (!setup) throw Fault(complaint);
  return *setup;
}

void check_transfer(const std::optional<Vpm::Area>& pending, BusAddress address, unsigned width) {
  if (pending) throw Fault("DMA started before waiting for this QPU's previous one");
  if (address % 4 != 0) throw Fault("DMA address or row pitch is not a multiple of 4");
  if (width != 0) throw Fault("not implemented: 8-bit and 16-bit DMA");
}

// The fields of the setup words, as in Broadcom's guide.

// Of a QPU's own reads or writes.
struct AccessSetup {
  unsigned size;  // 0, 1 or 2, for 8, 16 or 32 bits
  bool laned, horizontal;
  unsigned step;  // to the next vector's address

  explicit AccessSetup(std::uint32_t word)
      : size(field(word, 8, 2)),
        laned(field(word, 10, 1) != 0),
        horizontal(field(word, 11, 1) != 0),
        step(count_field(word, 12, 6)) {}
};

struct LoadSetup {
  unsigned x, y;
  bool vertical;
  unsigned y_step, memory_rows, row_words;
  unsigned pitch_code;  // 0 leaves the pitch to a setup of its own
  unsigned width_code;  // 0 for 32 bits

  explicit LoadSetup(std::uint32_t word)
      : x(field(word, 0, 4)),
        y(field(word, 4, 6)),
        vertical(field(word, 11, 1) != 0),
        y_step(count_field(word, 12, 4)),
        memory_rows(count_field(word, 16, 4)),
        row_words(count_field(word, 20, 4)),
        pitch_code(field(word, 24, 4)),
        width_code(field(word, 28, 3)) {}
};

struct StoreSetup {
  unsigned width_code;  // 0 for 32 bits
  unsigned x, y;
  bool horizontal;
  unsigned row_words, memory_rows;
  unsigned gap;     // in bytes, between memory rows
  bool block_mode;  // each memory row goes on in the VPM where the last ended

  StoreSetup(std::uint32_t word, std::uint32_t stride)
      : width_code(field(word, 0, 3) | field(word, 15, 1)),
        x(field(word, 3, 4)),
        y(field(word, 7, 7)),
        horizontal(field(word, 14, 1) != 0),
        row_words(count_field(word, 16, 7)),
        memory_rows(count_field(word, 23, 7)),
        gap(field(stride, 0, 16)),
        block_mode(field(stride, 16, 1) != 0) {}

  // The y and x from which word `k` of a memory row comes.
  std::pair<unsigned, unsigned> source_of(unsigned row, unsigned k) const {
    if (block_mode) {
      const unsigned along = x + row * row_words + k;
      return {y + along / lanes, along % lanes};
    }
    return horizontal ? std::pair(y + row, x + k) : std::pair(y + k, x + row);
  }
};

}  // namespace

void Vpm::start_launch(std::uint32_t launch) {
  launch_ = launch;
  loading_ = storing_ = {};
  for (Lanes& row : words_) row.fill(0xdeadbeef);
}

bool Vpm::set_up_input(Port& port, std::uint32_t word) {
  if (word >> 31 != 0) {
    (word >> 28 == 9 ? port.load_pitch : port.load) = word;
    return false;
  }
  if (word >> 30 != 0) throw Fault("reserved kind of VPM read setup");
  if (port.reads_left != 0) throw Fault("VPM read setup before the last one's reads are done");
  port.read = word;
  port.reads_left = count_field(word, 20, 4);
  return true;
}

void Vpm::set_up_output(Port& port, std::uint32_t word) {
  const unsigned kind = word >> 30;
  if (kind == 1) throw Fault("reserved kind of VPM write setup");
  (kind == 0 ? port.write : kind == 2 ? port.store : port.store_gap) = word;
}

std::uint32_t& Vpm::word(unsigned y, unsigned x, bool writing) {
  if (y >= rows || x >= lanes) throw Fault("DMA leaves the VPM's 64 rows of 16 words");
  if ((loading_[y] >> x & 1) != 0) throw Fault("VPM access to words that a DMA load is filling");
  if (writing && (storing_[y] >> x & 1) != 0)
    throw Fault("VPM write to words that are being stored");
  return words_[y][x];
}

// Calls visit(lane, y, x, shift, mask) for the vector that `setup` names, then moves it on.
template <typename Visit>
void Vpm::for_each_lane(std::uint32_t& setup, Visit visit) {
  const AccessSetup access(setup);
  if (access.size == 3) throw Fault("reserved VPM element size");
  const unsigned bits = 8U << access.size, per_word = 32 / bits;
  // The address names 16 words, a row or a column. Below 32 bits, it also picks a part of them.
  const unsigned address = field(setup, 0, 8);
  const unsigned place = address / per_word % rows, part = address % per_word;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const unsigned element = access.laned ? lane * per_word + part : lanes * part + lane;
    const unsigned index = element >> (2 - access.size);
    const unsigned y = access.horizontal ? place : place / lanes * lanes + index;
    const unsigned x = access.horizontal ? index : place % lanes;
    visit(lane, y, x, (element & (per_word - 1)) * bits, ~0U >> (32 - bits));
  }
  setup = (setup & ~0xffU) | ((address + access.step) & 0xff);
}

Vector Vpm::read(Port& port) {
  if (port.reads_left == 0) throw Fault("VPM read beyond what was set up");
  --port.reads_left;
  Lanes values{};
  for_each_lane(required(port.read, "VPM read without a setup"),
                [&](unsigned lane, unsigned y, unsigned x, unsigned shift, std::uint32_t mask) {
                  values[lane] = word(y, x, false) >> shift & mask;
                });
  return to_vector(values);
}

void Vpm::write(Port& port, const Vector& vector) {
  const Lanes values = to_lanes(vector);
  for_each_lane(required(port.write, "VPM write without a setup"),
                [&](unsigned lane, unsigned y, unsigned x, unsigned shift, std::uint32_t mask) {
                  std::uint32_t& target = word(y, x, true);
                  target = (target & ~(mask << shift)) | (values[lane] & mask) << shift;
                });
}

Vpm::Transfer Vpm::load(Port& port, BusAddress address) {
  const LoadSetup setup(required(port.load, "DMA load without a setup"));
  const unsigned pitch =
      setup.pitch_code != 0
          ? 8U << setup.pitch_code
          : field(required(port.load_pitch, "DMA load without its pitch setup"), 0, 13);
  check_transfer(port.loading, address | pitch, setup.width_code);
  Area& area = port.loading.emplace();
  for (unsigned row = 0; row < setup.memory_rows; ++row) {
    for (unsigned k = 0; k < setup.row_words; ++k) {
      const unsigned y = setup.y + row * setup.y_step + (setup.vertical ? k : 0);
      const unsigned x = setup.x + (setup.vertical ? 0 : k);
      const BusAddress from = address + row * pitch + 4 * k;
      word(y, x, true) = memory_.region(from, "DMA load").word(from);
      area[y] |= 1U << x;
    }
  }
  for (unsigned y = 0; y < rows; ++y) loading_[y] |= area[y];
  return {setup.memory_rows, setup.memory_rows * setup.row_words};
}

Vpm::Transfer Vpm::store(Port& port, BusAddress address) {
  const std::uint32_t basic = required(port.store, "DMA store without a setup");
  const StoreSetup setup(basic, required(port.store_gap, "DMA store without its stride setup"));
  if (setup.gap >> 13 != 0) throw Fault("DMA store with a gap of more than 13 bits");
  check_transfer(port.storing, address | setup.gap, setup.width_code);
  if (setup.block_mode && !setup.horizontal) {
    throw Fault("not implemented: vertical DMA in block mode");
  }
  Area& area = port.storing.emplace();
  Memory::Region* region = &memory_.region(address, "DMA store");
  for (unsigned row = 0; row < setup.memory_rows; ++row) {
    for (unsigned k = 0; k < setup.row_words; ++k) {
      const auto [y, x] = setup.source_of(row, k);
      const BusAddress to = address + row * (4 * setup.row_words + setup.gap) + 4 * k;
      if (!region->holds(to)) region = &memory_.region(to, "DMA store");
      region->word(to) = word(y, x, false);
      region->stamp(to) = launch_;
      area[y] |= 1U << x;
    }
  }
  for (unsigned y = 0; y < rows; ++y) storing_[y] |= area[y];
  return {setup.memory_rows, setup.memory_rows * setup.row_words};
}

void Vpm::finish(Port& port, bool store) {
  std::optional<Area>& pending = store ? port.storing : port.loading;
  if (!pending) return;
  Area& busy = store ? storing_ : loading_;
  for (unsigned y = 0; y < rows; ++y) busy[y] &= ~(*pending)[y];
  pending.reset();
}

}  // namespace aesbench::qpu
