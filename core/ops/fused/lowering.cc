#include "core/ops/fused/lowering.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>

#include "core/ops/nn/normalization.h"

namespace tenon {
namespace {

using enum Primitive;
using enum DType;

constexpr int kNoProgram = -1;

DType Widened(DType dtype) { return kHalfFloats.contains(dtype) ? kF32 : dtype; }

bool IsWhole(double number) { return number == std::trunc(number) && std::abs(number) < 0x1p63; }

bool HasBlocks(const Operator& op) { return op.Int("block_size") != 0; }

// Each public method gives the result, in any dtype that rounds to the output's.
class Lowering : public ProgramBuilder {
 public:
  explicit Lowering(const Problem& problem) : problem_(problem), op_(*problem.op) {}

  int Unary() {
    const auto& [kind, alpha, beta] = problem_.params<UnaryParams>();
    const int x = Wide(0);
    if (!kFloats.contains(dtype(x))) return IntegerUnary(kind, x);
    if (OperandCount(kind) == 1) return Apply(kind, {x});
    if (OperandCount(kind) == 2) return Apply(kind, {x, Like(x, alpha)});
    return Apply(kind, {x, Like(x, alpha), Like(x, beta)});
  }

  int Binary() {
    const Primitive kind = problem_.params<BinaryParams>().kind;
    if (kind == kPow) return Power();
    if (kind == kMean) return Mean();
    if (kind == kGreater) return Apply(kLess, {Wide(1), Wide(0)});
    if (kind == kGreaterOrEqual) return Apply(kLessOrEqual, {Wide(1), Wide(0)});
    if (kind == kPRelu && kIntegers.contains(DTypeOf(0))) {
      const int x = Wide(0);
      return Apply(kWhere, {Apply(kLess, {x, Like(x, 0)}), Apply(kMul, {x, Wide(1)}), x});
    }
    return Fold(kind);
  }

  int AddUpdate() {
    const auto& [alpha, beta, bias] = problem_.params<AddUpdateParams>();
    const bool wraps = IsWhole(alpha) && IsWhole(beta) && IsWhole(bias);
    const DType work = kIntegers.contains(DTypeOf(0)) && !wraps ? kF64 : Widened(DTypeOf(0));
    const auto term = [&](size_t input, float factor) {
      const int x = Input(input, work);
      return factor == 1 ? x : Apply(kMul, {x, Like(x, factor)});
    };
    return Apply(kAdd, {Apply(kAdd, {term(0, alpha), term(1, beta)}), Constant(bias, work)});
  }

  int Convert() { return Input(0, DTypeOf(0)); }

  int Where() { return Apply(kWhere, {Wide(0), Input(1, DTypeOf(1)), Input(2, DTypeOf(1))}); }

  int Clip() {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    int x = Wide(0);
    const auto bound = [&](size_t input, double absent) {
      return Has(input) ? Parameter(input, dtype(x), x, Instruction::kNoAxis) : Like(x, absent);
    };
    if (kFloats.contains(dtype(x)))
      return Apply(kClip, {x, bound(1, -kInfinity), bound(2, kInfinity)});
    if (Has(1)) x = Apply(kMax, {x, bound(1, 0)});
    return Has(2) ? Apply(kMin, {x, bound(2, 0)}) : x;
  }

  // The mean comes off first, so that a large one costs no places.
  int BatchNormalization() {
    const auto& params = problem_.params<BatchNormParams>();
    if (params.training) return kNoProgram;
    const DType work = std::ranges::count(problem_.inputs, kF64, &View::dtype) != 0 ? kF64 : kF32;
    const int x = Input(0, work);
    const auto by_channel = [&](size_t input) { return Parameter(input, work, x, 1); };
    const int deviation = Apply(kSqrt, {Apply(kAdd, {by_channel(4), Like(x, params.epsilon)})});
    return Apply(kNormalize,
                 {x, by_channel(3), Apply(kDiv, {by_channel(1), deviation}), by_channel(2)});
  }

  int Quantize() {
    DType precision = op_.Type("precision");
    if (precision == kUndefined) precision = kFloats.contains(DTypeOf(1)) ? DTypeOf(1) : kF64;
    const bool alike = DTypeOf(0) == precision && DTypeOf(1) == precision;
    const DType work = alike ? Widened(precision) : kF64;
    const DType codes = problem_.outputs[0].dtype;
    const int x = Input(0, work);
    if (alike && precision == kF32)
      return Apply(kQuantize, {x, Scale(x, kF32), Zero(x, kF32)}, codes);
    // The quotient is rounded to the precision first, which decides what is a tie.
    const int quotient = Cast(Cast(Apply(kDiv, {x, Scale(x, work)}), precision), work);
    return Apply(kQuantize,
                 {Cast(Apply(kRound, {quotient}), kF32), Constant(1, kF32), Zero(x, kF32)}, codes);
  }

  int Dequantize() {
    if (DTypeOf(0) != kI32 && DTypeOf(1) != kF64 && problem_.outputs[0].dtype != kF64) {
      const int codes = Wide(0);
      return Apply(kDequantize, {codes, Scale(codes, kF32), Zero(codes, kF32)});
    }
    const int x = Input(0, kF64);
    return Apply(kMul, {Has(2) ? Apply(kSub, {x, Zero(x, kF64)}) : x, Scale(x, kF64)});
  }

  int Fused() {
    return Append(ElementwiseProgram(op_.Ints("program")),
                  [&](const Instruction& read) { return Read(read, read.input); });
  }

 private:
  bool Has(size_t input) const { return problem_.inputs[input].present(); }
  DType DTypeOf(size_t input) const { return problem_.inputs[input].dtype; }
  int Wide(size_t input) { return Input(input, Widened(DTypeOf(input))); }
  int Like(int value, double number) { return Constant(number, dtype(value)); }
  int OfCodes(size_t input, int data, DType dtype) {
    return HasBlocks(op_) ? Input(input, dtype) : Parameter(input, dtype, data, op_.Int("axis"));
  }
  int Scale(int data, DType dtype) { return OfCodes(1, data, dtype); }
  int Zero(int data, DType dtype) { return Has(2) ? OfCodes(2, data, dtype) : Constant(0, dtype); }

  int Fold(Primitive kind) {
    int result = Wide(0);
    for (size_t i = 1; i < problem_.inputs.size(); ++i) result = Apply(kind, {result, Wide(i)});
    return result;
  }

  int Mean() {
    const int x = Wide(0);
    if (problem_.inputs.size() != 2 || dtype(x) == kF64)
      return Apply(kDiv, {Fold(kAdd), Like(x, static_cast<double>(problem_.inputs.size()))});
    // The mean of two is rounded correctly, so their sum must not overflow on the way.
    const int half = Like(x, 0.5);
    return Apply(kAdd, {Apply(kMul, {x, half}), Apply(kMul, {Wide(1), half})});
  }

  int Power() {
    DType work = Widened(DTypeOf(0)) == kF32 && Widened(DTypeOf(1)) == kF32 ? kF32 : kF64;
    if (kIntegers.contains(DTypeOf(0)) && kIntegers.contains(DTypeOf(1))) work = kI64;
    if (work == kI64 && DTypeOf(1) == kU64) return kNoProgram;
    return Apply(kPow, {Input(0, work), Input(1, work)});
  }

  int IntegerUnary(Primitive kind, int x) {
    const bool is_signed = kSignedIntegers.contains(dtype(x));
    const auto negated = [&] { return Apply(kSub, {Like(x, 0), x}); };
    if (kind == kNot || kind == kBitwiseNot) return Apply(kXor, {x, Like(x, -1)});
    if (kind == kNeg) return negated();
    if (kind == kAbs) return is_signed ? Apply(kMax, {x, negated()}) : x;
    if (kind == kRelu) return Apply(kMax, {x, Like(x, 0)});
    if (kind == kSign)
      return Apply(kMin, {is_signed ? Apply(kMax, {x, Like(x, -1)}) : x, Like(x, 1)});
    return kind == kShrink ? IntegerShrink(x) : kNoProgram;
  }

  // It wraps, unless a fraction takes it into f64.
  int IntegerShrink(int x) {
    const auto& [kind, lambda, bias] = problem_.params<UnaryParams>();
    const int real = Cast(x, kF64);
    if (!IsWhole(bias)) return Apply(kShrink, {real, Like(real, lambda), Like(real, bias)});
    const int above = Apply(kWhere, {Apply(kLess, {Like(real, lambda), real}),
                                     Apply(kSub, {x, Like(x, bias)}), Like(x, 0)});
    return Apply(kWhere, {Apply(kLess, {real, Like(real, -lambda)}),
                          Apply(kAdd, {x, Like(x, bias)}), above});
  }

  const Problem& problem_;
  const Operator& op_;
};

using Rule = int (Lowering::*)();

Rule RuleFor(const OpDef& def) {
  const auto is_among = [&](std::span<const OpDef> family) {
    return std::less_equal()(family.data(), &def) && std::less_equal()(&def, &family.back());
  };
  if (is_among(UnaryOps())) return &Lowering::Unary;
  if (is_among(BinaryOps())) return &Lowering::Binary;
  static constexpr std::pair<const char*, Rule> kRules[] = {
      {"AddUpdate", &Lowering::AddUpdate},
      {"BatchNormalization", &Lowering::BatchNormalization},
      {"Cast", &Lowering::Convert},
      {"CastLike", &Lowering::Convert},
      {"CastUp", &Lowering::Convert},
      {"Clip", &Lowering::Clip},
      {"DequantizeLinear", &Lowering::Dequantize},
      {"FusedElementwise", &Lowering::Fused},
      {"QuantizeLinear", &Lowering::Quantize},
      {"Where", &Lowering::Where},
  };
  for (const auto& [name, rule] : kRules) {
    if (def.name == name && !def.Is(kUserDefined)) return rule;
  }
  return nullptr;
}

std::optional<ProgramCode> ProgramOf(const Problem& problem) {
  const auto is_stored = [](const Layout& operand) {
    return operand.present() && !kPlainDTypes.contains(operand.dtype);
  };
  const Rule rule = RuleFor(problem.op->def());
  if (rule == nullptr || std::ranges::any_of(problem.inputs, is_stored) ||
      is_stored(problem.outputs[0]))
    return std::nullopt;
  Lowering lowering(problem);
  const int wide = (lowering.*rule)();
  if (wide == kNoProgram) return std::nullopt;
  const int result = lowering.Cast(wide, problem.outputs[0].dtype);
  return std::move(lowering).Finish(result);
}

}  // namespace

bool MayLower(const OpDef& def) { return RuleFor(def) != nullptr; }

std::optional<ProgramCode> Lower(const Problem& problem) {
  return HasBlocks(*problem.op) ? std::nullopt : ProgramOf(problem);
}

std::optional<ProgramCode> LowerBlockQuantization(const Problem& problem) {
  return HasBlocks(*problem.op) ? ProgramOf(problem) : std::nullopt;
}

}  // namespace tenon
