// Makes a Loop of a formula on vectors.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_ELEMENTWISE_MAP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_MAP_INL_H_
#undef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_MAP_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_MAP_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/kernels/simd/common/math-inl.h"
#include "core/kernels/simd/elementwise/block.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

// The rows of an operand in turn. An element that serves the whole row is spread into a vector in
// memory and read with a step of 0, so one loop serves every way to broadcast.
template <typename D>
class Cursor {
 public:
  using T = hn::TFromD<D>;

  HWY_INLINE Cursor(const Operand& operand, std::byte* spread)
      : next_(operand.data),
        row_stride_(operand.row_stride),
        stride_(operand.stride),
        spread_(spread) {}

  HWY_INLINE void StartRow() {
    at_ = std::exchange(next_, next_ + row_stride_);
    if (stride_ != 0) return;
    hn::StoreU(hn::Set(D(), *reinterpret_cast<const T*>(at_)), D(), reinterpret_cast<T*>(spread_));
    at_ = spread_;
  }

  HWY_INLINE hn::Vec<D> Load(int64_t column) const {
    return hn::LoadU(D(), reinterpret_cast<const T*>(at_ + column * stride_));
  }

 private:
  const std::byte* at_ = nullptr;
  const std::byte* next_;
  int64_t row_stride_;
  int64_t stride_;
  std::byte* spread_;
};

// The last vector overlaps the one before it, so a tail needs no mask and no other arithmetic. It
// is computed first, as the output may be an input.
template <typename D, typename Formula, typename... Cursors>
HWY_INLINE void MapRows(const Formula& formula, Operand output, int64_t rows, int64_t columns,
                        Cursors... from) {
  constexpr int64_t kStep = hn::MaxLanes(D());
  const int64_t last = columns - kStep;
  for (; rows > 0; --rows, output.data += output.row_stride) {
    (from.StartRow(), ...);
    auto* to = reinterpret_cast<hn::TFromD<D>*>(output.data);
    const auto tail = formula(from.Load(last)...);
    for (int64_t i = 0; i < last; i += kStep) hn::StoreU(formula(from.Load(i)...), D(), to + i);
    hn::StoreU(tail, D(), to + last);
  }
}

// Every type has as many lanes as `Widest`.
template <typename Widest, typename Out, typename... In>
struct Mapping {
  template <typename T>
  using Tag = hn::Rebind<T, Widest>;

  // `self` is the loop that calls this.
  template <typename Formula>
  static HWY_INLINE bool Run(Loop self, const Block& block, const Formula& formula) {
    constexpr int64_t kStep = hn::MaxLanes(Widest());
    if (HWY_UNLIKELY(block.columns < kStep))
      return RunNarrow(self, block, kStep, sizeof(Out), {sizeof(In)...});
    RunRows(block, formula, std::index_sequence_for<In...>());
    return true;
  }

  template <typename Formula, size_t... kInput>
  static HWY_INLINE void RunRows(const Block& block, const Formula& formula,
                                 std::index_sequence<kInput...> /*inputs*/) {
    HWY_ALIGN std::byte spread[sizeof...(In)][HWY_MAX_BYTES];
    MapRows<Tag<Out>>(formula, block.output, block.rows, block.columns,
                      Cursor<Tag<In>>(block.inputs[kInput], spread[kInput])...);
  }
};

template <typename Formula, typename Out, typename... In>
HWY_FLATTEN bool MapBlock(const Block& block) {
  using Widest = hn::ScalableTag<hwy::UnsignedFromSize<std::max({sizeof(Out), sizeof(In)...})>>;
  return Mapping<Widest, Out, In...>::Run(MapBlock<Formula, Out, In...>, block, Formula());
}

// The formula is a lambda without captures. A bool is a uint8_t.
template <typename Out, typename... In, typename Formula>
Loop Map(Formula /*formula*/) {
  return MapBlock<Formula, Out, In...>;
}

// The tag of another type with as many lanes as a vector.
template <typename T, typename V>
using TagLike = hn::Rebind<T, hn::DFromV<V>>;

// `model` is a vector of the mask's type.
template <typename M, typename V>
HWY_INLINE auto Bools(M mask, V /*model*/) {
  const hn::RebindToUnsigned<hn::DFromV<V>> tag;
  const auto ones = hn::IfThenElseZero(hn::RebindMask(tag, mask), hn::Set(tag, 1));
  if constexpr (sizeof(hn::TFromV<V>) == 1) {
    return ones;
  } else {
    return hn::TruncateTo(TagLike<uint8_t, V>(), ones);
  }
}

// Calls `body`, a `[]<typename T>() -> Loop`, with the unsigned integer of a dtype's size.
template <typename Body>
Loop WithBits(DType dtype, const Body& body) {
  const size_t size = SizeOf(dtype);
  if (size == 1) return body.template operator()<uint8_t>();
  if (size == 2) return body.template operator()<uint16_t>();
  return size == 4 ? body.template operator()<uint32_t>() : body.template operator()<uint64_t>();
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_MAP_INL_H_
