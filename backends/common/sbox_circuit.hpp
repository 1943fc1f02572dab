// The S-box as 113 AND and XOR gates: Boyar and Peralta's circuit, with Calik's shorter last layer.
// `Word` is anything with ^ and &, and bits[i] holds bit i of every byte. The four NOTs that add
// 0x63 are left out: that constant passes through MixColumns unchanged, so round keys can carry it.
#pragma once

#ifdef __CUDACC__
#define AESBENCH_INLINE __host__ __device__ __forceinline__
#else
#define AESBENCH_INLINE __attribute__((always_inline)) inline
#endif

namespace aesbench::common {

inline constexpr unsigned sbox_constant = 0x63;

// x becomes sbox[x] ^ sbox_constant.
template <typename Word>
AESBENCH_INLINE void sbox_circuit(Word* bits) {
  const Word x0 = bits[7], x1 = bits[6], x2 = bits[5], x3 = bits[4];
  const Word x4 = bits[3], x5 = bits[2], x6 = bits[1], x7 = bits[0];
  // Into the tower field.
  const Word y14 = x3 ^ x5, y13 = x0 ^ x6, y9 = x0 ^ x3, y8 = x0 ^ x5;
  const Word t0 = x1 ^ x2, y1 = t0 ^ x7, y4 = y1 ^ x3, y12 = y13 ^ y14;
  const Word y2 = y1 ^ x0, y5 = y1 ^ x6, y3 = y5 ^ y8, t1 = x4 ^ y12;
  const Word y15 = t1 ^ x5, y20 = t1 ^ x1, y6 = y15 ^ x7, y10 = y15 ^ t0;
  const Word y11 = y20 ^ y9, y7 = x7 ^ y11, y17 = y10 ^ y11, y19 = y10 ^ y8;
  const Word y16 = t0 ^ y11, y21 = y13 ^ y16, y18 = x0 ^ y16;
  // The norm, in GF(16).
  const Word t2 = y12 & y15, t3 = y3 & y6, t4 = t3 ^ t2, t5 = y4 & x7;
  const Word t6 = t5 ^ t2, t7 = y13 & y16, t8 = y5 & y1, t9 = t8 ^ t7;
  const Word t10 = y2 & y7, t11 = t10 ^ t7, t12 = y9 & y11, t13 = y14 & y17;
  const Word t14 = t13 ^ t12, t15 = y8 & y10, t16 = t15 ^ t12, t17 = t4 ^ t14;
  const Word t18 = t6 ^ t16, t19 = t9 ^ t14, t20 = t11 ^ t16, t21 = t17 ^ y20;
  const Word t22 = t18 ^ y19, t23 = t19 ^ y21, t24 = t20 ^ y18;
  // Its inverse.
  const Word t25 = t21 ^ t22, t26 = t21 & t23, t27 = t24 ^ t26, t28 = t25 & t27;
  const Word t29 = t28 ^ t22, t30 = t23 ^ t24, t31 = t22 ^ t26, t32 = t31 & t30;
  const Word t33 = t32 ^ t24, t34 = t23 ^ t33, t35 = t27 ^ t33, t36 = t24 & t35;
  const Word t37 = t36 ^ t34, t38 = t27 ^ t36, t39 = t29 & t38, t40 = t25 ^ t39;
  const Word t41 = t40 ^ t37, t42 = t29 ^ t33, t43 = t29 ^ t40, t44 = t33 ^ t37;
  const Word t45 = t42 ^ t41;
  // Times both halves of the input.
  const Word z0 = t44 & y15, z1 = t37 & y6, z2 = t33 & x7, z3 = t43 & y16;
  const Word z4 = t40 & y1, z5 = t29 & y7, z6 = t42 & y11, z7 = t45 & y17;
  const Word z8 = t41 & y10, z9 = t44 & y12, z10 = t37 & y3, z11 = t33 & y4;
  const Word z12 = t43 & y13, z13 = t40 & y5, z14 = t29 & y2, z15 = t42 & y9;
  const Word z16 = t45 & y14, z17 = t41 & y8;
  // Out of the tower field, and the affine map's matrix.
  const Word c1 = z15 ^ z16, c2 = z10 ^ c1, c3 = z9 ^ c2, c4 = z0 ^ z2;
  const Word c5 = z1 ^ z0, c6 = z3 ^ z4, c7 = z12 ^ c4, c8 = z7 ^ c6;
  const Word c9 = z8 ^ c7, c10 = c8 ^ c9, c11 = c6 ^ c5, c12 = z3 ^ z5;
  const Word c13 = z13 ^ c1, c14 = c4 ^ c12, s3 = c3 ^ c11, c16 = z6 ^ c8;
  const Word c17 = z14 ^ c10, c18 = c13 ^ c14, c20 = z15 ^ c16, c21 = c2 ^ z11;
  const Word c26 = c17 ^ c20;
  bits[7] = c3 ^ c16;
  bits[6] = s3 ^ c16;
  bits[5] = c26 ^ z17;
  bits[4] = s3;
  bits[3] = c14 ^ s3;
  bits[2] = c21 ^ c17;
  bits[1] = c10 ^ c18;
  bits[0] = z12 ^ c18;
}

// Undoes the matrix of the S-box's affine map.
template <typename Word>
AESBENCH_INLINE void inverse_affine_matrix(Word* bits) {
  const Word b0 = bits[0], b1 = bits[1], b2 = bits[2], b3 = bits[3];
  const Word b4 = bits[4], b5 = bits[5], b6 = bits[6], b7 = bits[7];
  const Word b25 = b2 ^ b5, b36 = b3 ^ b6, b47 = b4 ^ b7, b14 = b1 ^ b4, b03 = b0 ^ b3;
  bits[0] = b25 ^ b7;
  bits[1] = b36 ^ b0;
  bits[2] = b47 ^ b1;
  bits[3] = b25 ^ b0;
  bits[4] = b36 ^ b1;
  bits[5] = b47 ^ b2;
  bits[6] = b03 ^ b5;
  bits[7] = b14 ^ b6;
}

// x becomes inverse_sbox[x ^ sbox_constant].
template <typename Word>
AESBENCH_INLINE void inverse_sbox_circuit(Word* bits) {
  inverse_affine_matrix(bits);
  sbox_circuit(bits);
  inverse_affine_matrix(bits);
}

}  // namespace aesbench::common
