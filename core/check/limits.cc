#include "core/check/limits.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>

#include "core/ops/schema/op_def.h"
#include "core/ops/tensor/elementwise_program.h"

namespace tenon {
namespace {

using enum Accuracy::Kind;

constexpr std::array kExactOperators = {
    "Abs",       "Add",       "Ceil",  "Div",  "Floor", "GlobalMaxPool", "Max",
    "MaxPool",   "Min",       "Mul",   "Neg",  "PRelu", "Relu",          "Reciprocal",
    "ReduceMax", "ReduceMin", "Round", "Sign", "Sqrt",  "Sub",           "ThresholdedRelu"};

bool IsAmong(const OpDef& def, std::span<const OpDef> family) {
  return std::ranges::count(family, def.name, &OpDef::name) != 0;
}

Accuracy::Kind KindOf(const OpDef& def, size_t input_count) {
  if (def.Is(kExact)) return kCopy;
  if (std::ranges::count(kExactOperators, def.name) != 0) return kRounded;
  if (def.name == "Sum" || def.name == "Mean") return input_count <= 2 ? kRounded : kSum;
  if (def.name == "Gelu" || def.name == "Swish") return kExponential;
  if (def.name == "Softmax") return kShares;
  return IsAmong(def, UnaryOps()) || IsAmong(def, BinaryOps()) ? kLastPlaces : kSum;
}

// It sums 8-bit pixels, takes a mean off and scales the rest.
double PixelRange(const Operator& preprocess) {
  double largest = 0;
  for (const float scale : preprocess.Floats("scale"))
    largest = std::max<double>(largest, std::abs(scale));
  return 128 * largest;
}

Accuracy OfProgram(const ElementwiseProgram& program) {
  if (program.empty() || program.IsExact()) return {.kind = kRounded};
  return {.kind = kSum,
          .rounds_to_codes = program.back().primitive == Primitive::kQuantize,
          .may_cancel = true};
}

// Both sides round nearly the same value, so few elements should differ at all.
Limits OneLastPlace(double place) { return {{place, place / 8, place / 16}}; }

Limits FourLastPlaces(double place) { return {{4 * place, 2 * place, place}}; }

}  // namespace

Accuracy Accuracy::Of(const Operator& op, size_t input_count) {
  const OpDef& def = op.def();
  if (def.name == "FusedElementwise") return OfProgram(ElementwiseProgram(op.Ints("program")));
  const Kind kind = KindOf(def, input_count);
  // A normalisation must take a large mean off without losing what is left.
  return {.kind = kind,
          .rounds_to_codes = def.Is(kRoundsToCodes),
          .may_cancel = kind == kSum && !def.name.ends_with("Normalization"),
          .least_scale = def.name == "Preprocess" ? PixelRange(op) : 0};
}

Limits DefaultLimits(DType dtype, const Accuracy& accuracy) {
  if (accuracy.kind == kCopy || accuracy.kind == kRounded) return {};
  const bool sums = accuracy.kind == kSum || accuracy.kind == kShares;
  if (accuracy.rounds_operands)
    return {{0x1p-5, 0x1p-7, 0x1p-9}, "each operand is rounded by up to 2^-8"};
  if (dtype == DType::kF16) return OneLastPlace(0x1p-10);
  if (dtype == DType::kBF16) return OneLastPlace(0x1p-7);
  if (dtype == DType::kF32) return sums ? Limits{{1e-4, 2e-5, 1e-5}} : FourLastPlaces(0x1p-23);
  if (dtype == DType::kF64) return sums ? Limits{{1e-9, 2e-10, 1e-10}} : FourLastPlaces(0x1p-52);
  if (accuracy.rounds_to_codes && kIntegers.contains(dtype)) {
    return {{1, 0.1, 0.02}, "a float near a tie may round to either code"};
  }
  return {};
}

absl::Status CheckLimits(const Limits& limits, DType dtype, const Accuracy& accuracy) {
  constexpr std::array<std::pair<std::string_view, double Errors::*>, 3> kFields = {
      {{"largest", &Errors::largest}, {"mean", &Errors::mean}, {"bias", &Errors::bias}}};
  const Limits widest =
      DefaultLimits(dtype, {accuracy.kind == kCopy ? kCopy : kSum, accuracy.rounds_to_codes});
  for (const auto& [name, field] : kFields) {
    if (!(limits.*field >= 0)) {
      return InvalidError("the limit '", name, "' must be 0 or more, got ", limits.*field);
    }
    if (limits.*field > widest.*field && limits.reason.empty()) {
      return InvalidError("the limit '", name, "' of ", limits.*field, " is wider than ",
                          widest.*field, ", so it needs a reason");
    }
  }
  return absl::OkStatus();
}

}  // namespace tenon
