// The Fourier transform, and what reads its complex result.
#include "core/formats/tflite/translation.h"

namespace tenon::tflite {
namespace {

void RealFourier2D(Translation& op) {
  const std::vector<int64_t> lengths = op.Required(1, "a length");
  if (lengths.size() != 2) Invalid(absl::StrCat("expected 2 lengths, got ", lengths.size()));
  ValueId spectrum = op.Emit(
      "DFT", {op.Unsqueeze(op.Stored(0), {-1}), op.Int(lengths[1]), op.Int(-2)}, {{"onesided", 1}});
  // A transform of one axis is written as one of a single row.
  spectrum = lengths[0] == 1 ? op.Slice(spectrum, -3, 0, 1)
                             : op.Emit("DFT", {spectrum, op.Int(lengths[0]), op.Int(-3)});
  op.SetStored(0, op.Squeeze(op.Slice(spectrum, -1, 0, 1), {-1}));
  op.SetImaginary(0, op.Squeeze(op.Slice(spectrum, -1, 1, 2), {-1}));
}

void RealPart(Translation& op) { op.SetStored(0, op.Stored(0)); }

void ImaginaryPart(Translation& op) { op.SetStored(0, op.ImaginaryInput(0).Stored(op)); }

void Magnitude(Translation& op) {
  const auto square = [&](ValueId part) { return op.Emit("Mul", {part, part}); };
  const ValueId power =
      op.Emit("Add", {square(op.Stored(0)), square(op.ImaginaryInput(0).Stored(op))});
  op.SetStored(0, op.Emit("Sqrt", {power}));
}

constexpr Recipe kRecipes[] = {
    {"COMPLEX_ABS", Magnitude, nullptr, Recipe::kHandled},
    {"IMAG", ImaginaryPart, nullptr, Recipe::kHandled},
    {"REAL", RealPart, nullptr, Recipe::kHandled},
    {"RFFT2D", RealFourier2D, nullptr, Recipe::kHandled},
};

}  // namespace

std::span<const Recipe> SignalRecipes() { return kRecipes; }

}  // namespace tenon::tflite
