#include "core/kernels/simd/common/strided_loop.h"

namespace tenon::simd {

StridedLoop StridedLoop::Over(std::span<const Layout> operands) {
  StridedLoop loop;
  for (const int64_t axis : operands[0].StrideOrder()) {
    const int64_t length = operands[0].shape[axis];
    if (length == 1) continue;
    Offsets strides{};
    bool merges = !loop.shape.empty();
    for (size_t i = 0; i < operands.size(); ++i) {
      strides[i] = operands[i].strides[axis] * static_cast<int64_t>(SizeOf(operands[i].dtype));
      merges = merges && loop.inner_strides()[i] == strides[i] * length;
    }
    if (merges) {
      loop.shape.back() *= length;
    } else {
      loop.shape.push_back(length);
    }
    loop.strides[loop.shape.size() - 1] = strides;
  }
  if (loop.shape.empty()) loop.shape.push_back(1);
  return loop;
}

}  // namespace tenon::simd
