#include "core/kernels/xnnpack/convolution.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tenon::xnnpack {
namespace {

absl::StatusOr<OperatorPtr> CreateConvolution(const Filter& filter, const float* weights,
                                              const float* bias, uint32_t flags,
                                              WeightsCache& cache, const AllocatorPtr& allocator) {
  const WindowAxis& y = filter.window.y;
  const WindowAxis& x = filter.window.x;
  const Activation& clamp = filter.activation;
  return CreateOperator(allocator, [&](xnn_operator_t* op) {
    return xnn_create_convolution2d_nhwc_f32(
        y.pad_begin, x.pad_end, y.pad_end, x.pad_begin, y.kernel, x.kernel, y.stride, x.stride,
        y.dilation, x.dilation, static_cast<uint32_t>(filter.groups), filter.group_inputs,
        filter.group_outputs, filter.groups * filter.group_inputs,
        filter.groups * filter.group_outputs, weights, bias, std::min(clamp.min, clamp.max),
        clamp.max, flags, nullptr, cache.provider(), op);
  });
}

}  // namespace

bool Filter::CanFuse(const Activation& activation) {
  return activation.IsClamp() && !std::isnan(activation.min) && !std::isnan(activation.max);
}

absl::StatusOr<PackedFilter> PackedFilter::Pack(const Filter& filter, const float* weights,
                                                const float* bias, const AllocatorPtr& allocator) {
  WeightsCache cache;
  TENON_RETURN_IF_ERROR(CreateConvolution(filter, weights, bias, 0, cache, allocator).status());
  return PackedFilter{filter, cache.TakePacked()};
}

Convolution::Convolution(const PackedFilter& packed, const KernelResources& resources,
                         uint32_t flags)
    : filter_(packed.filter),
      allocator_(resources.allocator),
      flags_(flags),
      pool_{resources.threads},
      cache_(packed.data.data()) {
  pool_.BlockColumns(filter_.depth());
}

absl::Status Convolution::Recreate() {
  op_.reset();
  // A depthwise operator packs without asking the cache. The result is thrown away, so zeros do
  // for its source.
  Buffer stand_in;
  if (filter_.group_inputs == 1 && filter_.group_outputs == 1) {
    const size_t bytes = filter_.groups * filter_.depth() * sizeof(float);
    TENON_RETURN_IF_ERROR(stand_in.Reserve(allocator_, bytes));
    std::memset(stand_in.data(), 0, bytes);
  }
  const auto* weights = reinterpret_cast<const float*>(stand_in.data());
  TENON_ASSIGN_OR_RETURN(op_,
                         CreateConvolution(filter_, weights, nullptr, flags_, cache_, allocator_));
  cache_.TakePacked();
  return absl::OkStatus();
}

absl::StatusOr<size_t> Convolution::Reshape(const PlaneWindow& window, int64_t batch,
                                            int64_t height, int64_t width) {
  // An operator's pads are fixed, and auto_pad's follow the input.
  if (op_ == nullptr || window != filter_.window) {
    filter_.window = window;
    TENON_RETURN_IF_ERROR(Recreate());
  }
  size_t bytes = 0;
  size_t alignment = 0;
  TENON_RETURN_IF_ERROR(Call(allocator_, [&] {
    return xnn_reshape_convolution2d_nhwc_f32(op_.get(), batch, height, width, &bytes, &alignment,
                                              nullptr, nullptr, &pool_);
  }));
  return bytes;
}

absl::Status Convolution::Run(const float* input, float* output, std::byte* workspace) {
  return RunAfterSetup(xnn_setup_convolution2d_nhwc_f32(op_.get(), workspace, input, output), op_,
                       pool_);
}

}  // namespace tenon::xnnpack
