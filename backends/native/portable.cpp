// The two kernels that run on any CPU.
#include "native/routines.hpp"
#include "native/textbook.hpp"
#include "native/ttable.hpp"

namespace aesbench::native {

Routines ttable_routines(Mode mode, Direction direction) {
  return routines_for<BlockwiseKernel<TableCipher>>(mode, direction);
}

Routines textbook_routines(Mode mode, Direction direction) {
  return routines_for<BlockwiseKernel<TextbookCipher>>(mode, direction);
}

}  // namespace aesbench::native
