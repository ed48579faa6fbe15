#include "core/check/compare.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "core/check/float_errors.h"
#include "core/tensor/element.h"
#include "core/tensor/packing.h"

namespace tenon {
namespace {

// A sum of independent, symmetric errors is this many times their root sum of squares with a
// probability below 2 exp(-6 * 6 / 2) = 3e-8, however few they are.
constexpr double kDeviationsOfChance = 6;

// A bool is compared as its byte, which must be 0 or 1.
View Raw(View view) {
  if (view.dtype == DType::kBool) view.dtype = DType::kU8;
  return view;
}

std::string ValueText(const View& view, const Dims& index) {
  const int64_t offset = view.OffsetOf(index);
  if (view.dtype == DType::kU64) return absl::StrCat(view.as<uint64_t>()[offset]);
  if (!kAllFloats.contains(view.dtype)) {
    return absl::StrCat(LoaderFor<int64_t>(Raw(view).dtype)(view.data, offset));
  }
  const double value = LoaderFor<double>(view.dtype)(view.data, offset);
  std::array<char, 32> text{};
  return {
      text.data(),
      view.dtype == DType::kF64
          ? std::to_chars(text.data(), text.data() + text.size(), value).ptr
          : std::to_chars(text.data(), text.data() + text.size(), static_cast<float>(value)).ptr};
}

std::string BothValues(const View& expected, const View& got, const Dims& index) {
  return absl::StrCat("at ", index, " expected ", ValueText(expected, index), ", got ",
                      ValueText(got, index));
}

// Subtracts before converting, since a double cannot tell neighbouring 64-bit codes apart.
std::vector<double> CodeErrors(const View& reference, const View& got) {
  const bool is_signed = kSignedIntegers.contains(got.dtype) || kSignedPacked.contains(got.dtype);
  std::vector<double> errors(got.count());
  std::ranges::transform(
      ToIntegers(Raw(reference)), ToIntegers(Raw(got)), errors.begin(),
      [&](uint64_t want, uint64_t have) {
        const bool less =
            is_signed ? static_cast<int64_t>(want) < static_cast<int64_t>(have) : want < have;
        return less ? -static_cast<double>(have - want) : static_cast<double>(want - have);
      });
  return errors;
}

// How far chance alone may move a mean. Broadcast or constant inputs repeat one error many times,
// so an output with few distinct values counts as a small one.
double ChanceAllowance(const View& reference, double rms_error, double count) {
  std::vector<double> values = ToDoubles(reference);
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  const auto distinct = static_cast<double>(std::ranges::unique(values).begin() - values.begin());
  return kDeviationsOfChance * rms_error / std::min(std::sqrt(count), distinct);
}

double Closeness(const Comparison& comparison) {
  const double largest = comparison.errors.largest;
  return largest == 0 ? 0 : largest / comparison.limits.largest;
}

bool IsNaN(const View& view, int64_t offset) {
  return kFloats.contains(view.dtype) &&
         std::isnan(LoaderFor<double>(view.dtype)(view.data, offset));
}

std::string FindDifference(const View& expected, const View& got, bool nans_are_alike) {
  if (expected.shape != got.shape)
    return absl::StrCat("expected ", expected.shape, ", got ", got.shape);
  if (got.empty()) return "";
  if (expected.IsDense() && got.IsDense() &&
      std::memcmp(expected.data, got.data, got.bytes()) == 0) {
    return "";
  }
  const auto size = static_cast<int64_t>(SizeOf(got.dtype));
  Dims index = Dims::Filled(got.rank(), 0);
  do {
    const int64_t from = expected.OffsetOf(index);
    const int64_t to = got.OffsetOf(index);
    const bool same = kPacked.contains(got.dtype)
                          ? LoadPacked(expected.data, from, BitsOf(got.dtype)) ==
                                LoadPacked(got.data, to, BitsOf(got.dtype))
                          : std::memcmp(expected.as<std::byte>() + from * size,
                                        got.as<std::byte>() + to * size, size) == 0;
    if (!same && !(nans_are_alike && IsNaN(expected, from) && IsNaN(got, to)))
      return BothValues(expected, got, index);
  } while (NextIndex(got.shape, index));
  return "";
}

}  // namespace

void Comparison::KeepWorse(Comparison other) {
  if (passed() && (!other.passed() || Closeness(other) >= Closeness(*this)))
    *this = std::move(other);
}

Comparison Compare(const View& reference, const View& got, const Accuracy& accuracy,
                   const Errors& limits, std::span<const double> term_sizes) {
  Comparison result{.limits = limits};
  if (reference.dtype != got.dtype || reference.shape != got.shape) {
    result.errors.largest = std::numeric_limits<double>::infinity();
    result.failure =
        absl::StrCat("expected ", reference.dtype, reference.shape, ", got ", got.dtype, got.shape);
    return result;
  }
  const std::vector<double> errors = kAllFloats.contains(got.dtype)
                                         ? FloatErrors(reference, got, accuracy, term_sizes)
                                         : CodeErrors(reference, got);
  Errors& found = result.errors;
  size_t worst = 0;
  double squares = 0;
  const auto count = static_cast<double>(errors.size());
  for (size_t i = 0; i < errors.size(); ++i) {
    if (std::abs(errors[i]) > found.largest) worst = i;
    found.largest = std::max(found.largest, std::abs(errors[i]));
    found.mean += std::abs(errors[i]);
    found.bias += errors[i];
    squares += errors[i] * errors[i];
  }
  if (count == 0) return result;
  found.mean /= count;
  found.bias /= count;

  const auto fail = [&](std::string_view what, double error, double limit) {
    result.failure = absl::StrCat(what, " ", error, " is past the limit of ", limit, "; ",
                                  BothValues(reference, got, IndexAt(got.shape, worst)));
  };
  if (found.largest > limits.largest) {
    fail("the largest error", found.largest, limits.largest);
  } else if (std::abs(found.bias) > limits.bias || found.mean > limits.mean) {
    const double chance = ChanceAllowance(reference, std::sqrt(squares / count), count);
    if (found.mean > limits.mean + chance) fail("the mean error", found.mean, limits.mean);
    if (std::abs(found.bias) > limits.bias + chance) fail("the bias", found.bias, limits.bias);
  }
  return result;
}

std::string FindDifferentBits(const View& expected, const View& got) {
  return FindDifference(expected, got, /*nans_are_alike=*/false);
}

std::string FindDifferentResult(const View& expected, const View& got) {
  return FindDifference(expected, got, /*nans_are_alike=*/true);
}

}  // namespace tenon
