#include "core/tensor/tensor.h"

#include <utility>

#include "core/tensor/element.h"
#include "core/tensor/packing.h"

namespace tenon {
namespace {

template <typename Wide>
absl::StatusOr<Tensor> FromValues(const AllocatorPtr& allocator, const Layout& layout,
                                  std::span<const Wide> values) {
  if (layout.count() != std::ssize(values)) {
    return InvalidError(layout, " needs ", layout.count(), " values, but got ", values.size());
  }
  TENON_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(allocator, layout));
  const ElementStorer<Wide> store = StorerFor<Wide>(layout.dtype);
  for (int64_t i = 0; i < std::ssize(values); ++i) store(tensor.view().data, i, values[i]);
  return tensor;
}

}  // namespace

Tensor::Tensor(Buffer buffer, const View& view)
    : buffer_(std::make_shared<Buffer>(std::move(buffer))), view_(view) {}

absl::StatusOr<Tensor> Tensor::Allocate(const AllocatorPtr& allocator, const Layout& layout) {
  TENON_RETURN_IF_ERROR(DTypeFromNumber(static_cast<int64_t>(layout.dtype)).status());
  TENON_RETURN_IF_ERROR(CheckShape(layout.shape));
  TENON_RETURN_IF_ERROR(layout.CheckPacking());
  const Layout::Extent extent = layout.extent();
  TENON_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(allocator, extent.end - extent.begin));
  const View view{layout, buffer.data() - extent.begin, kSpareBytes};
  ClearLastByte(view);
  return Tensor(std::move(buffer), view);
}

absl::StatusOr<Tensor> Tensor::CopyOf(const AllocatorPtr& allocator, const View& source) {
  TENON_ASSIGN_OR_RETURN(Tensor copy,
                         Allocate(allocator, Layout::Dense(source.dtype, source.shape)));
  CopyElements(source, copy.view());
  return copy;
}

absl::StatusOr<Tensor> Tensor::FromDoubles(const AllocatorPtr& allocator, DType dtype,
                                           const Dims& shape, std::span<const double> values) {
  return FromValues(allocator, Layout::Dense(dtype, shape), values);
}

absl::StatusOr<Tensor> Tensor::FromIntegers(const AllocatorPtr& allocator, DType dtype,
                                            const Dims& shape, std::span<const int64_t> values) {
  return FromValues(allocator, Layout::Dense(dtype, shape), values);
}

Tensor Tensor::Alias(const View& view) const {
  Tensor alias = *this;
  alias.view_ = view;
  return alias;
}

}  // namespace tenon
