// ECB, CTR and CBC decryption.
#include "aesbench/chain.hpp"
#include "qpu/bursts/modes.hpp"
#include "qpu/bursts/units.hpp"

namespace aesbench::qpu {
namespace {

std::vector<Text> whole_texts(Messages messages) {
  std::vector<Text> texts;
  for (const KeyedMessage* keyed : messages) {
    texts.push_back({keyed->message.in, keyed->message.out, keyed->message.bytes});
  }
  return texts;
}

}  // namespace

Running start_ecb(Launcher& launcher, const KeyTable& keys, Messages messages) {
  const auto describe = [&](std::size_t i, std::size_t) {
    return Unit{.key = keys.schedule(messages[i]->key)};
  };
  return start_texts(launcher, BurstPrograms::units, whole_texts(messages), describe,
                     Finish::with_burst);
}

// In place too, the block before a unit is still ciphertext when the unit is staged.
Running start_cbc_decryption(Launcher& launcher, const KeyTable& keys, Messages messages) {
  const auto describe = [&](std::size_t i, std::size_t first_block) {
    const Message& message = messages[i]->message;
    Unit unit{.block = iv_block(message), .key = keys.schedule(messages[i]->key)};
    if (first_block > 0) {
      std::copy_n(message.in + (first_block - 1) * block_bytes, block_bytes, unit.block.begin());
    }
    return unit;
  };
  return start_texts(launcher, BurstPrograms::units, whole_texts(messages), describe,
                     Finish::with_burst);
}

// The QPUs count in 32 bits, so a new text begins at each carry.
Running start_ctr(Launcher& launcher, const KeyTable& keys, Messages messages) {
  struct Start {
    Block counter;
    BusAddress key;
  };
  std::vector<Text> texts;
  std::vector<Start> starts;
  for (const KeyedMessage* keyed : messages) {
    const Message& message = keyed->message;
    Chain chain(Mode::ctr, Direction::encrypt);
    chain.start(iv_block(message));
    for (std::size_t done = 0; done < message.bytes; done += texts.back().bytes) {
      const std::size_t bytes =
          std::min<std::uint64_t>(message.bytes - done, chain.bytes_before_carry());
      texts.push_back({message.in + done, message.out + done, bytes});
      starts.push_back({chain.iv(), keys.schedule(keyed->key)});
      chain.start(add_to_counter(chain.iv(), bytes / block_bytes));
    }
  }
  const auto describe = [&](std::size_t i, std::size_t first_block) {
    Unit unit{.block = counter_for_unit(starts[i].counter, first_block),
              .key = starts[i].key,
              .steps = Unit::blocks - 1};
    unit.keystream_bits.fill(0xff);
    return unit;
  };
  return start_texts(launcher, BurstPrograms::units, texts, describe, Finish::with_burst);
}

}  // namespace aesbench::qpu
