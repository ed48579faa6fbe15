// The rarer casts, an element at a time.
#include <cstdint>

#include "core/kernels/simd/elementwise/loops.h"
#include "core/tensor/dispatch.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

template <typename To, typename From>
bool CastEach(const Block& block) {
  for (int64_t row = 0; row < block.rows; ++row) {
    const Operand from = block.inputs[0].At(row, 0);
    auto* to = reinterpret_cast<To*>(block.output.At(row, 0).data);
    for (int64_t i = 0, columns = block.columns; i < columns; ++i)
      to[i] = ConvertElement<To>(*reinterpret_cast<const From*>(from.At(0, i).data));
  }
  return true;
}

template <DTypeSet kTargets, typename From>
Loop CastFrom(DType to) {
  Loop loop = nullptr;
  if (!kTargets.contains(to)) return loop;
  DispatchDType<kTargets>(to, [&]<typename To>() {
    loop = CastEach<To, From>;
    return absl::OkStatus();
  }).IgnoreError();
  return loop;
}

}  // namespace

Loop FindScalarCast(DType from, DType to) {
  using enum DType;
  if (from == kU64) return CastFrom<DTypeSet{kF32, kF64}, uint64_t>(to);
  if (from != kF64) return nullptr;
  return CastFrom<kHalfFloats | kUnsignedIntegers | DTypeSet{kI8, kI16}, double>(to);
}

}  // namespace tenon::simd
