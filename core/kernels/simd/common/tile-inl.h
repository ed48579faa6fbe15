// A tile of sums that stays in registers: the heart of every f32 product.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_TILE_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_TILE_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_TILE_INL_H_
#endif

#include <algorithm>
#include <cstdint>

#include "core/kernels/simd/common/lanes-inl.h"
#include "core/kernels/simd/common/math-inl.h"
#include "core/kernels/simd/common/rows.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

// Unrolls a loop over a tile's registers, without which they would be an array in memory.
#undef TENON_UNROLL
#define TENON_UNROLL _Pragma("GCC unroll 32")

// Three quarters of the vector registers hold sums, which leaves room for the operands.
inline constexpr int kSumRegisters = HWY_ARCH_ARM_A64 || HWY_TARGET < HWY_AVX2 ? 24 : 12;

inline constexpr const char* kInstructionSet = HWY_ARCH_ARM_A64         ? "neon"
                                               : HWY_TARGET == HWY_WASM ? "simd128"
                                               : !HWY_ARCH_X86_64       ? "baseline"
                                               : HWY_TARGET < HWY_AVX2  ? "avx512"
                                               : HWY_TARGET == HWY_AVX2 ? "avx2"
                                                                        : "sse2";

// The width of attention's panels and of a depthwise convolution's slabs.
inline constexpr int64_t kPanel = 2 * kLanes;

HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kFloatTag, from); }
HWY_INLINE void Store(Floats values, float* to) { hn::StoreU(values, kFloatTag, to); }

HWY_INLINE void PrefetchToL2(const void* address) { __builtin_prefetch(address, 0, 2); }

// Left to choose among the forms of this instruction, GCC moves sums between registers.
// Assembly must write to a local: given a reference, GCC keeps the whole tile in memory.
HWY_INLINE void AddProduct(Floats a, Floats b, Floats& sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  auto raw = sum.raw;
  asm("vfmadd231ps %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
  sum.raw = raw;
#else
  sum = hn::MulAdd(a, b, sum);
#endif
}

// Hides from the compiler how a value came about.
template <typename T>
HWY_INLINE void Forget(T& value) {
  T copy = value;
  asm("" : "+r"(copy));
  value = copy;
}

// Three rows through each pointer and a stride, which x86's addressing can scale. GCC would keep an
// offset for every row and unrolled step, and spill them.
template <typename T, int kRows>
class RowCursor {
 public:
  HWY_INLINE RowCursor(const T* first, int64_t stride) : bytes_(stride * sizeof(T)) {
    TENON_UNROLL
    for (int i = 0; i < kPointers; ++i) thirds_[i] = first + 3 * i * stride;
  }

  HWY_INLINE const T* Row(int row) const {
    return reinterpret_cast<const T*>(reinterpret_cast<const char*>(thirds_[row / 3]) +
                                      row % 3 * bytes_);
  }
  HWY_INLINE void Advance(int64_t count) {
    TENON_UNROLL
    for (int i = 0; i < kPointers; ++i) Forget(thirds_[i] += count);
    Forget(bytes_);
  }

 private:
  static constexpr int kPointers = (kRows + 2) / 3;

  const T* thirds_[kPointers];
  int64_t bytes_;
};

// Never let a named, constant lambda refer to one: GCC then keeps it in memory.
template <int kRows, int kVectors, typename Sum = Floats>
struct Tile {
  // Calls `visit(sum, row, column)` for each vector.
  template <typename Visitor>
  HWY_INLINE void ForEach(const Visitor& visit) {
    TENON_UNROLL
    for (int row = 0; row < kRows; ++row) {
      TENON_UNROLL
      for (int vector = 0; vector < kVectors; ++vector)
        visit(sums[row][vector], row, vector * kLanes);
    }
  }

  Sum sums[kRows][kVectors];
};

// Calls `visit(sum, address)` for each vector of a tile, and moves on to the next tile's rows.
template <int kRows, int kVectors, typename Sum, typename T, typename Visitor>
HWY_INLINE void Sweep(Tile<kRows, kVectors, Sum>& tile, RowsOf<T>& rows, const Visitor& visit) {
  tile.ForEach([&](Sum& sum, int /*row*/, int64_t column) HWY_ATTR {
    visit(sum, rows.data + column);
    if (column == (kVectors - 1) * kLanes) Forget(rows.data += rows.stride);
  });
}

template <int kMost, typename Run>
HWY_INLINE void WithHeight(int64_t height, int64_t first, int64_t tiles, const Run& run) {
  if constexpr (kMost > 1) {
    if (height < kMost) return WithHeight<kMost - 1>(height, first, tiles, run);
  }
  run.template operator()<kMost>(first, tiles);
}

// Cuts rows into tiles of up to `kHeight`, and avoids low ones, which would wait on their own sums.
// Calls `run<kRows>(first row, number of such tiles)`. Heights from 7 up to `kHeight` are never
// used, which spares compiling them.
template <int kHeight, typename Run>
HWY_INLINE void ForEachTileHeight(int64_t rows, const Run& run) {
  constexpr int kLow = std::min(kHeight, 6);
  int64_t first = 0;
  if constexpr (kHeight > kLow) {
    const int64_t tall = (rows % kHeight == 0 ? rows : rows - 4) / kHeight;
    if (tall > 0) run.template operator()<kHeight>(0, tall);
    first = tall * kHeight;
    rows -= first;
  }
  if (rows == 0) return;
  const int64_t tiles = (rows + kLow - 1) / kLow;
  int64_t height = kLow;
  while ((height - 1) * tiles >= rows) --height;
  const int64_t taller = rows - (height - 1) * tiles;
  WithHeight<kLow>(height, first, taller, run);
  if (taller != tiles) WithHeight<kLow>(height - 1, first + height * taller, tiles - taller, run);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
