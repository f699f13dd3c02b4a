#pragma once

#include <type_traits>

#include "engines/tuned/lanes.cuh"

namespace dnnshim::impl::tuned {

// Adds a 16 x 16 matrix times a 16 x 8 one. Thread 4 * g + t of the warp holds columns 4 * t to
// 4 * t + 3 of rows g and g + 8 of the first, as the words {g, g + 8, g, g + 8}, and those rows of
// column g of the second. It gets columns 2 * t and 2 * t + 1 of rows g and g + 8.
template <class T>
DNNSHIM_SHARED void add_matrix_product(const uint32_t (&left)[4], const Pack<T, 4>& right,
                                       float (&sums)[4]) {
#if DNNSHIM_AMPERE
#define DNNSHIM_MMA(type)                                                           \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                        \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"        \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                  \
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right.word[0]), \
        "r"(right.word[1]))
  if constexpr (std::is_same_v<T, f16>) {
    DNNSHIM_MMA("f16");
  } else {
    DNNSHIM_MMA("bf16");
  }
#undef DNNSHIM_MMA
#elif !defined(__CUDACC__)
  struct Share {
    Floats<4> rows[2], column;
  } all[32];
  const Share own{
      {Pack<T, 4>{{left[0], left[2]}}.floats(), Pack<T, 4>{{left[1], left[3]}}.floats()},
      right.floats()};
  gather_in_warp(&own, all, sizeof own);
  const int lane = thread_index() % 32;
  for (int i = 0; i < 4; ++i) {
    for (int k = 0; k < 16; ++k) {
      sums[i] += all[lane / 4 * 4 + k / 4].rows[i / 2][k % 4] *
                 all[(lane % 4 * 2 + i % 2) * 4 + k / 4].column[k % 4];
    }
  }
#endif
}

// Loads four 8 x 8 matrices of 16-bit elements from shared memory. Thread 8 * m + r of the warp
// gives row r of matrix m. In word m, thread 4 * g + t gets rows 2 * t and 2 * t + 1 of column g.
DNNSHIM_SHARED void load_transposed(const char* row, uint32_t (&words)[4]) {
#if DNNSHIM_AMPERE
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
#elif defined(__CUDACC__)
  words[0] = words[1] = words[2] = words[3] = 0;  // the host refuses such a build
#else
  uint16_t all[32][8];
  gather_in_warp(row, all, sizeof all[0]);
  const int lane = thread_index() % 32;
  for (int m = 0; m < 4; ++m) {
    const int first = m * 8 + lane % 4 * 2;
    words[m] = uint32_t{all[first + 1][lane / 4]} << 16 | all[first][lane / 4];
  }
#endif
}

}  // namespace dnnshim::impl::tuned
