#include "core/check/values.h"

#include <cmath>

#include "core/tensor/element.h"

namespace tenon {

bool AllFinite(const View& view) {
  if (!kFloats.contains(view.dtype) || view.empty()) return true;
  const ElementLoader<double> load = LoaderFor<double>(view.dtype);
  Dims index = Dims::Filled(view.rank(), 0);
  do {
    if (!std::isfinite(load(view.data, view.OffsetOf(index)))) return false;
  } while (NextIndex(view.shape, index));
  return true;
}

absl::StatusOr<Tensor> DenseCopy(const AllocatorPtr& allocator, const View& view, DType dtype) {
  if (!view.present()) return Tensor();
  if (dtype == view.dtype) return Tensor::CopyOf(allocator, view);
  return Tensor::FromDoubles(allocator, dtype, view.shape, ToDoubles(view));
}

View SampleOf(View view, int64_t sample) {
  if (!view.empty()) {
    const auto size = static_cast<int64_t>(SizeOf(view.dtype));
    view.data = view.as<std::byte>() + sample * view.strides[0] * size;
  }
  view.shape[0] = 1;
  return view;
}

}  // namespace tenon
