#include "core/check/generator.h"

#include <cmath>
#include <limits>

#include "core/tensor/element.h"

namespace tenon {
namespace {

Generator SpreadFor(DType dtype) {
  if (kAllFloats.contains(dtype)) return Generator::Normal(0, 1);
  if (dtype == DType::kBool) return Generator::Uniform(0, 1);
  const bool is_signed = kSignedIntegers.contains(dtype);
  if (SizeOf(dtype) > 2) return Generator::Uniform(is_signed ? -1000 : 0, 1000);
  const double codes = SizeOf(dtype) == 1 ? 256 : 65536;
  const double lowest = is_signed ? -codes / 2 : 0;
  return Generator::Uniform(lowest, lowest + codes - 1);
}

double Draw(const Generator& generator, bool whole, int64_t position, Random& random) {
  switch (generator.kind) {
    case Generator::Kind::kNormal: {
      const double value = generator.a + generator.b * random.Normals<1>()[0];
      return whole ? std::round(value) : value;
    }
    case Generator::Kind::kUniform:
      return whole ? std::floor(random.Uniform(generator.a, generator.b + 1))
                   : random.Uniform(generator.a, generator.b);
    case Generator::Kind::kValues:
      return generator.values[position % generator.values.size()];
    default:
      return generator.a;
  }
}

// The largest finite value and the smallest normal one. Denormals may be flushed, so none is drawn.
std::pair<double, double> RangeOf(DType dtype) {
  if (dtype == DType::kF16) return {65504, 0x1p-14};
  if (dtype == DType::kBF16) return {0x1.fep127, 0x1p-126};
  if (dtype == DType::kF32) return {std::numeric_limits<float>::max(), 0x1p-126};
  return {std::numeric_limits<double>::max(), 0x1p-1022};
}

}  // namespace

absl::Status Generator::Fill(const View& view, Random& random) const {
  if (view.empty()) return absl::OkStatus();
  if (kind == Kind::kSpread) return SpreadFor(view.dtype).Fill(view, random);
  if (kind == Kind::kCopy) {
    if (source.dtype != view.dtype || source.shape != view.shape) {
      return InvalidError("expected values of ", view.dtype, view.shape, ", got ", source.layout());
    }
    CopyElements(source, view);
    return absl::OkStatus();
  }
  if (kind == Kind::kValues && values.empty()) return InvalidError("expected values, got none");
  if (kind == Kind::kUniform && !(a <= b)) {
    return InvalidError("expected a range from low to high, got ", a, " to ", b);
  }
  const ElementStorer<double> store = StorerFor<double>(view.dtype);
  const bool whole = !kAllFloats.contains(view.dtype);
  Dims index = Dims::Filled(view.rank(), 0);
  int64_t position = 0;
  do {
    store(view.data, view.OffsetOf(index), Draw(*this, whole, position++, random));
  } while (NextIndex(view.shape, index));
  return absl::OkStatus();
}

void MixInSpecialValues(const View& view, bool extremes, Random& random) {
  if (view.empty()) return;
  std::vector<double> magnitudes = {0, 1};
  if (extremes) {
    // Storing saturates, so for integers the largest double stands for their own largest.
    const auto [largest, smallest] = RangeOf(view.dtype);
    magnitudes.insert(magnitudes.end(), {largest, smallest, std::sqrt(largest) * 2, 100});
  }
  if (kFloats.contains(view.dtype)) {
    magnitudes.insert(magnitudes.end(), 2, std::numeric_limits<double>::infinity());
    magnitudes.insert(magnitudes.end(), 2, std::numeric_limits<double>::quiet_NaN());
  }
  // Often just a few, or every sum along an axis would be NaN.
  const int64_t most = (view.count() / 8) >> random.Int(0, 4);
  const ElementStorer<double> store = StorerFor<double>(view.dtype);
  // Huge values share a sign, since what is left when they cancel depends on the order of a sum.
  const bool huge_are_negative = random.OneIn(2);
  for (int64_t left = 1 + random.Int(most / 2, most); left > 0; --left) {
    const double magnitude = magnitudes[random.Int(0, std::ssize(magnitudes) - 1)];
    const Dims index = IndexAt(view.shape, random.Int(0, view.count() - 1));
    const bool huge = magnitude > 100 && std::isfinite(magnitude);
    const bool negative = huge ? huge_are_negative : random.OneIn(2);
    store(view.data, view.OffsetOf(index), negative ? -magnitude : magnitude);
  }
}

}  // namespace tenon
