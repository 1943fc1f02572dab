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

void run_ecb(Launcher& launcher, const KeyTable& keys, Messages messages);
void run_ctr(Launcher& launcher, const KeyTable& keys, Messages messages);
void decrypt_cbc(Launcher& launcher, const KeyTable& keys, Messages messages);
void encrypt_cbc(Launcher& launcher, const KeyTable& keys, Messages messages);
void run_xts(Launcher& launcher, const KeyTable& keys, Messages messages, Direction direction);
// Gives each message's whole tag.
Secrets<Block> run_gcm(Launcher& launcher, const KeyTable& keys, Messages messages,
                       Direction direction);

}  // namespace aesbench::qpu
