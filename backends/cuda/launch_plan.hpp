// From a request and a card to a kernel, and the size and shape of its launches.
#pragma once

#include "cuda/runtime.hpp"

namespace aesbench::cuda {

// These throw Unavailable if the card or the build lacks what a setting asks for.
Multiplier choose_multiplier(const Settings& settings, const Properties& properties);
Variant choose_variant(const Request& request, const Properties& properties);

// How chunks go to the card and back.
struct Pipelining {
  std::size_t streams;
  std::size_t max_chunk_bytes;
  bool pinned;
  Waiting waiting;

  // Enough chunks to overlap the copies, but none so small that its launch outweighs it.
  std::size_t chunk_bytes(std::size_t total_bytes) const;
};

Pipelining choose_pipelining(const Settings& settings, const Variant& variant,
                             const Properties& properties);

// The most text that a timed launch takes.
std::size_t slab_bytes(const Variant& variant, const Runtime& runtime);

Launch plan_launch(const Variant& variant, const Properties& properties, std::size_t blocks);
Launch plan_burst_launch(const Variant& variant, const Properties& properties, std::size_t threads);

}  // namespace aesbench::cuda
