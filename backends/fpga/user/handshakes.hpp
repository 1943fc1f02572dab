// A timed run never pauses, so a core that ignores TREADY would pass it, and fail in a real system.
#pragma once

#include <functional>

#include "aesbench/burst.hpp"

namespace aesbench::fpga {

// Opens the core under the keys, with streams that pause at random or with steady ones.
using OpenCore =
    std::function<std::unique_ptr<BurstContext>(std::span<const Bytes> keys, bool pauses)>;

// Runs sample bursts both ways. Throws DeviceError if the pauses change anything but the time.
void check_handshakes(const OpenCore& open, Cipher cipher, Direction direction);

}  // namespace aesbench::fpga
