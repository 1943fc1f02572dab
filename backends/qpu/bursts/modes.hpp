// Each mode over the messages of a burst, which come sorted by key.
#pragma once

#include "aesbench/burst.hpp"
#include "qpu/bursts/key_table.hpp"
#include "qpu/kernels/burst_programs.hpp"

namespace aesbench::qpu {

using Messages = std::span<const KeyedMessage* const>;

// CBC encryption runs so many messages side by side on each QPU, and so much of each in one launch.
// A DMA store's rows may be at most 8 KiB apart.
inline constexpr std::size_t streams_in_a_job = Unit::in_a_pass * Unit::blocks;
inline constexpr std::size_t stretch_bytes = 4096;

// Each leaves its last chunk running. The messages must last until that is finished, though their
// list need not.
Running start_ecb(Launcher& launcher, const KeyTable& keys, Messages messages);
Running start_ctr(Launcher& launcher, const KeyTable& keys, Messages messages);
Running start_cbc_decryption(Launcher& launcher, const KeyTable& keys, Messages messages);
Running start_cbc_encryption(Launcher& launcher, const KeyTable& keys, Messages messages);
Running start_xts(Launcher& launcher, const KeyTable& keys, Messages messages, Direction direction);

using TakeTag = std::function<void(const KeyedMessage& keyed, const Block& whole_tag)>;
Running start_gcm(Launcher& launcher, const KeyTable& keys, Messages messages, Direction direction,
                  TakeTag take_tag);

}  // namespace aesbench::qpu
