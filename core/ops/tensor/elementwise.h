// Operators whose every output element comes from the inputs' elements at the same index, after
// broadcasting. Outputs keep the stride order of a full-size input.
//
// Clip(input, min?, max?), Where(condition, X, Y), Cast and CastLike have no parameters.
#ifndef TENON_CORE_OPS_TENSOR_ELEMENTWISE_H_
#define TENON_CORE_OPS_TENSOR_ELEMENTWISE_H_

#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// What is computed for one element. Operators resolve to these, and programs are made of them.
enum class Primitive : uint8_t {
  // Of x, and then of the coefficients alpha and beta where they have those.
  kAbs,
  kAcos,
  kAcosh,
  kAsin,
  kAsinh,
  kAtan,
  kAtanh,
  kBitwiseNot,
  kCeil,
  kCelu,
  kCos,
  kCosh,
  kElu,
  kErf,
  kExp,
  kExpm1,
  kFloor,
  kGelu,
  kGeluTanh,  // Gelu with approximate = "tanh".
  kHardSigmoid,
  kHardSwish,
  kIsInf,  // alpha is detect_negative, beta is detect_positive.
  kIsNaN,
  kLeakyRelu,
  kLog,
  kLog1p,
  kMish,
  kNeg,
  kNot,
  kReciprocal,
  kRelu,
  kRound,
  kSelu,    // beta is gamma.
  kShrink,  // alpha is lambd, beta is bias.
  kSigmoid,
  kSign,
  kSin,
  kSinh,
  kSoftplus,
  kSoftsign,
  kSqrt,
  kSwish,
  kTan,
  kTanh,
  kThresholdedRelu,

  // Of two operands.
  kAdd,  // Sum too.
  kSub,
  kMul,
  kDiv,
  kPow,   // The exponent may have another dtype.
  kMod,   // The result has the divisor's sign.
  kFmod,  // Mod with fmod = 1: the dividend's sign.
  kPRelu,
  kMin,
  kMax,
  kMean,
  kEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kAnd,  // These three are logical for bool and bitwise for integers.
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,  // Fills with the sign. A negative count shifts every bit out, either way.

  // In programs alone.
  kCast,
  kClip,        // (x, min, max)
  kWhere,       // (condition, x, y)
  kNormalize,   // (x - mean) * factor + bias
  kQuantize,    // (x, scale, zero point), all f32, to codes of 8 or 16 bits.
  kDequantize,  // Those codes, with an f32 scale and zero point.
  kConstant,
  kInput,      // It broadcasts.
  kParameter,  // An input of one element, or of one for each index along an axis.
};

struct UnaryParams {
  Primitive kind = Primitive::kAbs;
  // The attributes of these names, unless the kind says otherwise.
  double alpha = 0;
  double beta = 0;
};

// Min, Max, Sum and Mean have one input or more, combined from left to right.
struct BinaryParams {
  Primitive kind = Primitive::kAdd;
};

// AddUpdate(dest, delta): output = alpha * output + beta * delta + bias.
struct AddUpdateParams {
  float alpha = 1;
  float beta = 1;
  float bias = 0;
};

std::span<const OpDef> UnaryOps();
std::span<const OpDef> BinaryOps();
std::span<const OpDef> OtherElementwiseOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_ELEMENTWISE_H_
