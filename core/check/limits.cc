#include "core/check/limits.h"

#include <array>
#include <string_view>
#include <utility>

#include "core/ops/op_def.h"

namespace tenon {
namespace {

// Both sides round nearly the same value, so few elements should differ at all.
Limits OneLastPlace(double place) { return {{place, place / 8, place / 16}}; }

}  // namespace

Limits DefaultLimits(DType dtype, uint32_t traits) {
  if ((traits & kExact) != 0) return {};
  if (dtype == DType::kF16) return OneLastPlace(0x1p-10);
  if (dtype == DType::kBF16) return OneLastPlace(0x1p-7);
  if (dtype == DType::kF32) return {{1e-4, 2e-5, 1e-5}};
  if (dtype == DType::kF64) return {{1e-9, 2e-10, 1e-10}};
  if ((traits & kRoundsToCodes) != 0 && kIntegers.contains(dtype)) {
    return {{1, 0.1, 0.02}, "a float near a tie may round to either code"};
  }
  return {};
}

absl::Status CheckLimits(const Limits& limits, const Limits& defaults) {
  constexpr std::array<std::pair<std::string_view, double Errors::*>, 3> kFields = {
      {{"largest", &Errors::largest}, {"mean", &Errors::mean}, {"bias", &Errors::bias}}};
  for (const auto& [name, field] : kFields) {
    if (!(limits.*field >= 0)) {
      return InvalidError("the limit '", name, "' must be 0 or more, got ", limits.*field);
    }
    if (limits.*field > defaults.*field && limits.reason.empty()) {
      return InvalidError("the limit '", name, "' of ", limits.*field,
                          " is wider than the default ", defaults.*field, ", so it needs a reason");
    }
  }
  return absl::OkStatus();
}

}  // namespace tenon
