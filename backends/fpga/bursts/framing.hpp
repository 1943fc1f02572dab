// Puts the short parts of commands into frames, each of which costs a descriptor. aes_burst needs a
// frame for each part. aes_batch lets them share one.
#pragma once

#include "fpga/bursts/dma.hpp"
#include "fpga/contexts.hpp"

namespace aesbench::fpga {

class Framing {
 public:
  Framing(Dma& dma, Module module) : dma_(dma), module_(module) {}

  void send(const Header& header) {
    if (module_ == Module::burst) return dma_.send(header);
    dma_.pack(header.beat());
  }

  // A part whose length the core knows: a tag, or an IV other than GCM's.
  void send_beat(Bytes beat) {
    if (module_ == Module::burst) return dma_.send(beat);
    dma_.pack(beat);
  }

  // A part that only the end of its frame can end.
  void send_to_end(Bytes part) {
    if (module_ == Module::burst || part.size() > most_packed_bytes) return dma_.send(part);
    dma_.pack(part);
    dma_.end_packed_frame();
  }

 private:
  // Copying more would cost about as much as the descriptor that it saves.
  static constexpr std::size_t most_packed_bytes = 64;

  Dma& dma_;
  Module module_;
};

}  // namespace aesbench::fpga
