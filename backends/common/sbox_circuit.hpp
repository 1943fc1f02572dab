// The S-box as 113 AND and XOR gates: Boyar and Peralta's circuit, with Calik's shorter last layer.
// The inverse, of 114 gates, shares their middle; we found its outer layers by a greedy search.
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

// Sums of a byte's bits, and the products whose sums are its inverse. The names are the paper's.
template <typename Word>
struct TowerSums {
  Word x7, y1, y2, y3, y4, y5, y6, y7, y8, y9, y10, y11, y12, y13, y14, y15, y16, y17, y18, y19,
      y20, y21;
};
template <typename Word>
struct TowerProducts {
  Word z0, z1, z2, z3, z4, z5, z6, z7, z8, z9, z10, z11, z12, z13, z14, z15, z16, z17;
};

template <typename Word>
AESBENCH_INLINE TowerProducts<Word> invert_in_tower_field(const TowerSums<Word>& sums) {
  const auto& [x7, y1, y2, y3, y4, y5, y6, y7, y8, y9, y10, y11, y12, y13, y14, y15, y16, y17, y18,
               y19, y20, y21] = sums;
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
  return {t44 & y15, t37 & y6,  t33 & x7,  t43 & y16, t40 & y1,  t29 & y7,
          t42 & y11, t45 & y17, t41 & y10, t44 & y12, t37 & y3,  t33 & y4,
          t43 & y13, t40 & y5,  t29 & y2,  t42 & y9,  t45 & y14, t41 & y8};
}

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
  const auto [z0, z1, z2, z3, z4, z5, z6, z7, z8, z9, z10, z11, z12, z13, z14, z15, z16, z17] =
      invert_in_tower_field<Word>({x7,  y1,  y2,  y3,  y4,  y5,  y6,  y7,  y8,  y9,  y10,
                                   y11, y12, y13, y14, y15, y16, y17, y18, y19, y20, y21});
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

// x becomes inverse_sbox[x ^ sbox_constant].
template <typename Word>
AESBENCH_INLINE void inverse_sbox_circuit(Word* bits) {
  const Word b0 = bits[0], b1 = bits[1], b2 = bits[2], b3 = bits[3];
  const Word b4 = bits[4], b5 = bits[5], b6 = bits[6], b7 = bits[7];
  // The inverse of the affine map's matrix, and into the tower field.
  const Word y19 = b0 ^ b3, y3 = b4 ^ b7, y8 = b6 ^ b7, y9 = b3 ^ b4;
  const Word y18 = b5 ^ y9, y5 = b4 ^ b6, y1 = b4 ^ y19, y6 = b4 ^ y8;
  const Word y13 = b1 ^ y1, y14 = b3 ^ y6, y10 = y1 ^ y6, y2 = y5 ^ y13;
  const Word y12 = y13 ^ y14, y4 = y9 ^ y2, y7 = b5 ^ y4, y21 = b1 ^ y7;
  const Word y16 = y1 ^ y7, u1 = b2 ^ b7, y20 = y2 ^ u1, x7 = b5 ^ u1;
  const Word y15 = y6 ^ x7, y11 = y4 ^ u1, y17 = y10 ^ y11;
  const auto [z0, z1, z2, z3, z4, z5, z6, z7, z8, z9, z10, z11, z12, z13, z14, z15, z16, z17] =
      invert_in_tower_field<Word>({x7,  y1,  y2,  y3,  y4,  y5,  y6,  y7,  y8,  y9,  y10,
                                   y11, y12, y13, y14, y15, y16, y17, y18, y19, y20, y21});
  // Out of the tower field.
  const Word c1 = z15 ^ z16, c2 = z6 ^ z13, c3 = c2 ^ z3, c4 = c3 ^ z12;
  const Word c5 = c4 ^ c1, c6 = z5 ^ z8, c7 = c5 ^ c6, c8 = z0 ^ z3;
  const Word c9 = c8 ^ c6, c10 = z4 ^ c5, c11 = z1 ^ c9, c12 = c11 ^ c10;
  const Word c13 = z2 ^ z8, c14 = c13 ^ c9, c15 = z17 ^ z16, c16 = z10 ^ c14;
  const Word c17 = c16 ^ z11, c18 = z14 ^ c12, c19 = c18 ^ c17, c20 = z9 ^ z11;
  const Word c21 = c20 ^ c15, c22 = z7 ^ c10, c23 = c1 ^ c21, c24 = c15 ^ c17;
  const Word c25 = c24 ^ c22, c26 = c7 ^ c14, c27 = z13 ^ c19, c28 = z12 ^ c19;
  const Word c29 = c28 ^ c21;
  bits[0] = c23;
  bits[1] = c22;
  bits[2] = c12;
  bits[3] = c25;
  bits[4] = c26;
  bits[5] = c27;
  bits[6] = c29;
  bits[7] = c7;
}

}  // namespace aesbench::common
