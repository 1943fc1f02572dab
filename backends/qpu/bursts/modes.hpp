// Each mode over the messages of a burst, which come sorted by key.
#pragma once

#include "aesbench/burst.hpp"
#include "qpu/bursts/key_table.hpp"

namespace aesbench::qpu {

using Messages = std::span<const KeyedMessage* const>;

void run_ecb(Launcher& launcher, const KeyTable& keys, Messages messages);
void run_ctr(Launcher& launcher, const KeyTable& keys, Messages messages);
void decrypt_cbc(Launcher& launcher, const KeyTable& keys, Messages messages);
void encrypt_cbc(Launcher& launcher, const KeyTable& keys, Messages messages);
void run_xts(Launcher& launcher, const KeyTable& keys, Messages messages, Direction direction);
// Gives each message's whole tag.
std::vector<Block> run_gcm(Launcher& launcher, const KeyTable& keys, Messages messages,
                           Direction direction);

}  // namespace aesbench::qpu
