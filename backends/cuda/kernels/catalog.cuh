// Finds a variant's kernel, and gives Entry<Kernel>::address().
#pragma once

#include <stdexcept>

#include "cuda/kernels/bitsliced.cuh"
#include "cuda/kernels/burst.cuh"
#include "cuda/kernels/constant.cuh"
#include "cuda/kernels/ttable.cuh"

namespace aesbench::cuda {

template <template <typename> class Entry, Operation Op, int Tables>
auto find_table_kernel(int rounds) {
  if (rounds == 10) return Entry<TableKernel<Op, 10, Tables>>::address();
  if (rounds == 12) return Entry<TableKernel<Op, 12, Tables>>::address();
  return Entry<TableKernel<Op, 14, Tables>>::address();
}

template <template <typename> class Entry, Operation Op, Multiplier With = Multiplier::integer>
auto find_burst_kernel(const Variant& variant) {
  return variant.tables == 4 ? Entry<BurstKernel<Op, 4, With>>::address()
                             : Entry<BurstKernel<Op, 2, With>>::address();
}

template <template <typename> class Entry, Operation Op>
auto find_gcm_kernel(const Variant& variant) {
  return variant.multiplier == Multiplier::clmad
             ? find_burst_kernel<Entry, Op, Multiplier::clmad>(variant)
             : find_burst_kernel<Entry, Op>(variant);
}

template <template <typename> class Entry, Operation Op>
auto find_kernel_for(const Variant& variant) {
  if (variant.design == Design::burst) return find_burst_kernel<Entry, Op>(variant);
  constexpr bool ecb = Op == Operation::ecb_encrypt || Op == Operation::ecb_decrypt;
  if constexpr (ecb) {
    if (variant.design == Design::constant)
      return Entry<ConstantKernel<Op == Operation::ecb_decrypt>>::address();
  }
  if constexpr (ecb || Op == Operation::ctr) {
    if (variant.design == Design::bitsliced) return Entry<BitslicedKernel<Op>>::address();
  }
  return variant.tables == 4 ? find_table_kernel<Entry, Op, 4>(variant.rounds)
                             : find_table_kernel<Entry, Op, 2>(variant.rounds);
}

template <template <typename> class Entry>
auto find_kernel(const Variant& variant) {
  switch (variant.operation) {
    case Operation::ecb_encrypt:
      return find_kernel_for<Entry, Operation::ecb_encrypt>(variant);
    case Operation::ecb_decrypt:
      return find_kernel_for<Entry, Operation::ecb_decrypt>(variant);
    case Operation::cbc_encrypt:
      return find_kernel_for<Entry, Operation::cbc_encrypt>(variant);
    case Operation::cbc_decrypt:
      return find_kernel_for<Entry, Operation::cbc_decrypt>(variant);
    case Operation::ctr:
      return find_kernel_for<Entry, Operation::ctr>(variant);
    case Operation::xts_encrypt:
      return find_burst_kernel<Entry, Operation::xts_encrypt>(variant);
    case Operation::xts_decrypt:
      return find_burst_kernel<Entry, Operation::xts_decrypt>(variant);
    case Operation::gcm_encrypt:
      return find_gcm_kernel<Entry, Operation::gcm_encrypt>(variant);
    case Operation::gcm_decrypt:
      return find_gcm_kernel<Entry, Operation::gcm_decrypt>(variant);
  }
  throw std::logic_error("no kernel has this operation");
}

}  // namespace aesbench::cuda
