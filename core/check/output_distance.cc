#include "core/check/output_distance.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/tensor/element.h"

namespace tenon {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLowestScore = std::numeric_limits<float>::lowest() / 2;

double Difference(double expected, double actual) {
  if (expected == actual || (std::isnan(expected) && std::isnan(actual))) return 0;
  return std::isfinite(expected) && std::isfinite(actual) ? std::abs(expected - actual) : kInfinity;
}

OutputDistance Distance(const View& reference, const View& got) {
  if (reference.dtype != got.dtype || reference.shape != got.shape) {
    return {kInfinity, absl::StrCat(got.layout(), " against ", reference.layout())};
  }
  const ElementLoader<double> load = LoaderFor<double>(got.dtype);
  double scale = 0;
  double largest = 0;
  int64_t worst = 0;
  for (int64_t offset = 0, count = got.count(); offset < count; ++offset) {
    const double expected = load(reference.data, offset);
    // A masked logit would hide the errors of all the others.
    const bool is_mask = got.dtype != DType::kF64 && expected < kLowestScore;
    if (std::isfinite(expected) && !is_mask) scale = std::max(scale, std::abs(expected));
    if (const double each = Difference(expected, load(got.data, offset)); each > largest) {
      largest = each;
      worst = offset;
    }
  }
  if (largest == 0) return {};
  return {largest / scale,
          absl::StrCat(load(got.data, worst), " against ", load(reference.data, worst), " at ",
                       IndexAt(got.shape, worst))};
}

}  // namespace

OutputDistance Distance(std::span<const Tensor> reference, std::span<const Tensor> got) {
  if (reference.size() != got.size()) {
    return {kInfinity, absl::StrCat(got.size(), " tensors against ", reference.size())};
  }
  OutputDistance worst;
  for (size_t i = 0; i < got.size(); ++i) {
    OutputDistance each = Distance(reference[i].view(), got[i].view());
    if (each.error > worst.error) worst = std::move(each);
  }
  return worst;
}

double OutputTolerance(std::span<const Tensor> output) {
  constexpr double kOfF32 = 1e-4;
  const DType dtype = output.empty() ? DType::kUndefined : output[0].view().dtype;
  // Two nearly equal results may round to neighbours.
  if (dtype == DType::kF16) return kOfF32 + 0x1p-10;
  if (dtype == DType::kBF16) return kOfF32 + 0x1p-7;
  if (dtype == DType::kF64) return 1e-9;
  return dtype == DType::kF32 ? kOfF32 : 0;
}

bool HoldsNaN(std::span<const Tensor> output) {
  for (const Tensor& tensor : output) {
    const View& view = tensor.view();
    const ElementLoader<double> load = LoaderFor<double>(view.dtype);
    for (int64_t offset = 0, count = view.count(); offset < count; ++offset) {
      if (std::isnan(load(view.data, offset))) return true;
    }
  }
  return false;
}

}  // namespace tenon
