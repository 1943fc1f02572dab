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
  const unsigned size = field(setup, 8, 2);
  if (size == 3) throw Fault("reserved VPM element size");
  const unsigned bits = 8U << size, per_word = 4U >> size;
  const unsigned place = field(setup, 2 - size, 6), part = setup & (per_word - 1);
  const bool horizontal = field(setup, 11, 1) != 0, laned = field(setup, 10, 1) != 0;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const unsigned element = laned ? lane * per_word + part : lanes * part + lane;
    const unsigned index = element >> (2 - size);
    visit(lane, horizontal ? place : (place & 0x30) + index, horizontal ? index : place & 15,
          (element & (per_word - 1)) * bits, ~0U >> (32 - bits));
  }
  setup = (setup & ~0xffU) | ((setup + count_field(setup, 12, 6)) & 0xff);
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
  const std::uint32_t setup = required(port.load, "DMA load without a setup");
  const unsigned pitch =
      field(setup, 24, 4) != 0
          ? 8U << field(setup, 24, 4)
          : field(required(port.load_pitch, "DMA load without its pitch setup"), 0, 13);
  check_transfer(port.loading, address | pitch, field(setup, 28, 3));
  const unsigned length = count_field(setup, 20, 4), count = count_field(setup, 16, 4);
  const bool vertical = field(setup, 11, 1) != 0;
  Area& area = port.loading.emplace();
  for (unsigned row = 0; row < count; ++row) {
    for (unsigned k = 0; k < length; ++k) {
      const unsigned y = field(setup, 4, 6) + row * count_field(setup, 12, 4) + (vertical ? k : 0);
      const unsigned x = field(setup, 0, 4) + (vertical ? 0 : k);
      const BusAddress from = address + row * pitch + 4 * k;
      word(y, x, true) = memory_.region(from, "DMA load").word(from);
      area[y] |= 1U << x;
    }
  }
  for (unsigned y = 0; y < rows; ++y) loading_[y] |= area[y];
  return {count, count * length};
}

Vpm::Transfer Vpm::store(Port& port, BusAddress address) {
  const std::uint32_t setup = required(port.store, "DMA store without a setup");
  const std::uint32_t stride = required(port.store_gap, "DMA store without its stride setup");
  if (field(stride, 13, 3) != 0) throw Fault("DMA store with a gap of more than 13 bits");
  const unsigned gap = field(stride, 0, 13);
  check_transfer(port.storing, address | gap, field(setup, 0, 3) | field(setup, 15, 1));
  const unsigned count = count_field(setup, 23, 7), length = count_field(setup, 16, 7);
  const bool horizontal = field(setup, 14, 1) != 0, block_mode = field(stride, 16, 1) != 0;
  if (block_mode && !horizontal) throw Fault("not implemented: vertical DMA in block mode");
  Area& area = port.storing.emplace();
  Memory::Region* region = &memory_.region(address, "DMA store");
  for (unsigned row = 0; row < count; ++row) {
    for (unsigned k = 0; k < length; ++k) {
      unsigned y = field(setup, 7, 7), x = field(setup, 3, 4);
      if (block_mode) {
        x += row * length + k;
        y += x / lanes;
        x %= lanes;
      } else {
        y += horizontal ? row : k;
        x += horizontal ? k : row;
      }
      const BusAddress to = address + row * (4 * length + gap) + 4 * k;
      if (!region->holds(to)) region = &memory_.region(to, "DMA store");
      region->word(to) = word(y, x, false);
      region->stamp(to) = launch_;
      area[y] |= 1U << x;
    }
  }
  for (unsigned y = 0; y < rows; ++y) storing_[y] |= area[y];
  return {count, count * length};
}

void Vpm::finish(Port& port, bool store) {
  std::optional<Area>& pending = store ? port.storing : port.loading;
  if (!pending) return;
  Area& busy = store ? storing_ : loading_;
  for (unsigned y = 0; y < rows; ++y) busy[y] &= ~(*pending)[y];
  pending.reset();
}

}  // namespace aesbench::qpu
