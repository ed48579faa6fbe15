#include "core/kernels/simd/elementwise/loops.h"

#include "core/kernels/simd/elementwise/quantize_rows.h"

namespace tenon::simd {

Loop FindLoop(Primitive primitive, DType operand, DType result) {
  if (primitive == Primitive::kWhere) return FindIntegerLoop(primitive, result);
  if (primitive == Primitive::kQuantize) return FindCodeLoop(primitive, result);
  if (primitive == Primitive::kDequantize) return FindCodeLoop(primitive, operand);
  const bool is_real = kFloats.contains(operand);
  if (const Loop loop = (is_real ? FindArithmeticLoop : FindIntegerLoop)(primitive, operand))
    return loop;
  return (is_real ? FindFunctionLoop : FindDivisionLoop)(primitive, operand);
}

Loop FindCast(DType from, DType to) {
  const Loop loop = FindVectorCast(from, to);
  return loop != nullptr ? loop : FindScalarCast(from, to);
}

DType CastMidway(DType from, DType to) {
  // An integer that f32 would round is beyond f16's range.
  if (SizeOf(from) <= 2 || (to == DType::kF16 && kIntegers.contains(from))) return DType::kF32;
  return from == DType::kU32 ? DType::kI64 : DType::kF64;
}

}  // namespace tenon::simd
