#include "core/kernels/naive/common/dot.h"

#include <algorithm>

#include "core/kernels/naive/common/stopping.h"
#include "core/tensor/dispatch.h"

namespace tenon::naive {
namespace {

template <typename Sum, typename T>
Sum Dot(const Line& a, const Line& b, int64_t length) {
  constexpr int64_t kPiece = 1 << 14;
  Sum sum = 0;
  for (int64_t i = 0; i < length && !ShouldStop(std::min(length, kPiece));) {
    for (const int64_t end = std::min(i + kPiece, length); i < end; ++i) {
      sum += static_cast<Sum>(static_cast<const T*>(a.data)[a.offset + i * a.stride]) *
             static_cast<Sum>(static_cast<const T*>(b.data)[b.offset + i * b.stride]);
    }
  }
  return sum;
}

template <typename Sum, DTypeSet kDTypes>
DotFunction<Sum> DotFor(DType dtype) {
  DotFunction<Sum> dot = nullptr;
  DispatchDType<kDTypes>(dtype, [&]<typename T>() {
    dot = Dot<Sum, T>;
    return absl::OkStatus();
  }).IgnoreError();
  return dot;
}

}  // namespace

DotFunction<double> RealDotFor(DType dtype) { return DotFor<double, kFloats>(dtype); }
DotFunction<uint64_t> IntegerDotFor(DType dtype) { return DotFor<uint64_t, kIntegers>(dtype); }

}  // namespace tenon::naive
