#include "core/tensor/dims.h"

#include <numeric>

#include "absl/strings/str_join.h"
#include "core/base/arithmetic.h"

namespace tenon {

void Dims::insert(int axis, int64_t value) {
  if (size_ == kCapacity) return;
  push_back(value);
  std::rotate(begin() + axis, end() - 1, end());
}

void Dims::erase(int axis) {
  std::copy(begin() + axis + 1, end(), begin() + axis);
  --size_;
}

int64_t Dims::product() const {
  int64_t result = 1;
  for (const int64_t value : *this) result = SaturatingMul(result, value);
  return result;
}

std::string Dims::ToString() const { return absl::StrCat("[", absl::StrJoin(*this, ", "), "]"); }

absl::Status CheckShape(const Dims& shape) {
  if (shape.size() > kMaxRank) return LimitError("the rank is above the limit of ", kMaxRank);
  int64_t count = 1;
  for (const int64_t length : shape) {
    if (length < 0) return InvalidError("shape ", shape, " has a negative dimension");
    count = SaturatingMul(count, std::max<int64_t>(length, 1));
  }
  if (count > kMaxElements) {
    return LimitError("shape ", shape, " is above the limit of ", kMaxElementsText, " elements");
  }
  return absl::OkStatus();
}

absl::StatusOr<Dims> BroadcastShapes(const Dims& a, const Dims& b) {
  Dims result = a.size() >= b.size() ? a : b;
  const Dims& shorter = a.size() >= b.size() ? b : a;
  for (int i = 0; i < shorter.size(); ++i) {
    int64_t& length = result[result.size() - shorter.size() + i];
    if (length == 1) {
      length = shorter[i];
    } else if (shorter[i] != 1 && shorter[i] != length) {
      return InvalidError("shapes ", a, " and ", b, " do not broadcast");
    }
  }
  return result;
}

bool BroadcastsTo(const Dims& from, const Dims& to) {
  if (from.size() > to.size()) return false;
  for (int i = 0; i < from.size(); ++i) {
    if (from[i] != 1 && from[i] != to[to.size() - from.size() + i]) return false;
  }
  return true;
}

Dims IndexAt(const Dims& shape, int64_t position) {
  Dims index = Dims::Filled(shape.size(), 0);
  for (int axis = shape.size() - 1; axis >= 0 && position > 0; --axis) {
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return index;
}

Dims AllAxes(int rank) {
  Dims axes = Dims::Filled(rank, 0);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace tenon
