#include "tenon/rearrange.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/views.h"
#include "core/ops/catalog.h"
#include "core/select/copy.h"

namespace tenon::capi {
namespace {

struct Placement {
  Layout layout;
  int64_t shift = 0;  // Of the first element, in elements.
};

tenon_status Rearrange(const tenon_view* view, tenon_view* result,
                       absl::FunctionRef<absl::StatusOr<Placement>(const Layout&)> place) {
  return Call([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(const View read, ReadPresentView(view));
    TENON_REQUIRE(result);
    TENON_ASSIGN_OR_RETURN(const Placement placed, place(read.layout()));
    TENON_RETURN_IF_ERROR(placed.layout.CheckPacking());
    const int64_t bits = placed.shift * static_cast<int64_t>(BitsOf(read.dtype));
    if (bits % 8 != 0) return UnsupportedError("a view of ", read.dtype, " must start a byte");
    tenon_view made{view->data, view->size, view->offset + static_cast<size_t>(bits / 8),
                    view->dtype, placed.layout.rank()};
    std::ranges::copy(placed.layout.shape, made.shape);
    std::ranges::copy(placed.layout.strides, made.strides);
    *result = made;
    return absl::OkStatus();
  });
}

absl::Status CopyChecked(const tenon_context* context, const View& from, const View& to) {
  TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
  if (from.dtype != to.dtype || from.shape != to.shape)
    return InvalidError("expected one dtype and shape, got ", from.layout(), " and ", to.layout());
  TENON_RETURN_IF_ERROR(CheckOverlaps(
      {&from, 1}, {&to, 1}, [](size_t) { return "source"; }, [](size_t) { return "destination"; }));
  return CopyOnce(from, to, shared->allocator());
}

}  // namespace

extern "C" TENON_API tenon_status tenon_view_slice(const tenon_view* view, int32_t axis,
                                                   int64_t begin, int64_t end, int64_t step,
                                                   tenon_view* result) {
  return Rearrange(view, result, [&](Layout layout) -> absl::StatusOr<Placement> {
    if (axis < 0 || axis >= layout.rank()) return InvalidError(layout, " has no axis ", axis);
    if (step == 0) return InvalidError("the step is 0");
    if (begin < 0 || begin > end || end > layout.shape[axis])
      return InvalidError("axis ", axis, " of ", layout, " has no range from ", begin, " to ", end);
    const int64_t stride = layout.strides[axis];
    const int64_t length = begin == end ? 0 : 1 + std::abs((end - begin - 1) / step);
    layout.shape[axis] = length;
    // A step that is never taken may be of any size.
    if (length > 1 && !layout.empty()) layout.strides[axis] *= step;
    return Placement{layout, layout.empty() ? 0 : stride * (step > 0 ? begin : end - 1)};
  });
}

extern "C" TENON_API tenon_status tenon_view_reshape(const tenon_view* view, int32_t rank,
                                                     const int64_t* shape, tenon_view* result) {
  return Rearrange(view, result, [&](const Layout& layout) -> absl::StatusOr<Placement> {
    TENON_ASSIGN_OR_RETURN(const Dims dims, ReadDims(rank, shape));
    TENON_RETURN_IF_ERROR(CheckShape(dims));
    if (dims.product() != layout.count())
      return InvalidError("expected ", layout.count(), " elements, got the shape ", dims);
    if (const std::optional<Layout> reshaped = layout.Reshaped(dims)) return Placement{*reshaped};
    return UnsupportedError(layout, " needs a copy to take the shape ", dims);
  });
}

extern "C" TENON_API tenon_status tenon_view_permute(const tenon_view* view, const int32_t* axes,
                                                     tenon_view* result) {
  return Rearrange(view, result, [&](const Layout& layout) -> absl::StatusOr<Placement> {
    TENON_ASSIGN_OR_RETURN(const auto array, Array("axes", axes, layout.rank()));
    Dims order;
    for (const int32_t axis : array) order.push_back(axis);
    for (int axis = 0; axis < layout.rank(); ++axis) {
      if (!order.contains(axis))
        return InvalidError("expected an order of ", layout.rank(), " axes, got ", order);
    }
    return Placement{layout.Permuted(order)};
  });
}

extern "C" TENON_API tenon_status tenon_view_copy(const tenon_context* context,
                                                  const tenon_view* source,
                                                  const tenon_view* destination) {
  return Call([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(const View from, ReadPresentView(source));
    TENON_ASSIGN_OR_RETURN(const View to, ReadPresentView(destination));
    return CopyChecked(context, from, to);
  });
}

extern "C" TENON_API tenon_status tenon_view_fill(const tenon_context* context,
                                                  const tenon_view* destination,
                                                  const tenon_view* value) {
  return Call([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(const View to, ReadPresentView(destination));
    TENON_ASSIGN_OR_RETURN(const View one, ReadPresentView(value));
    if (one.count() != 1 || one.dtype != to.dtype)
      return InvalidError("expected one element of ", to.dtype, " as the value, got ",
                          one.layout());
    // A copy, so that the value may be one of the destination's own elements.
    uint64_t element = 0;
    std::memcpy(&element, one.data, SizeOf(one.dtype));
    return CopyChecked(context, {Layout::Dense(to.dtype, {}).BroadcastTo(to.shape), &element}, to);
  });
}

extern "C" TENON_API tenon_status tenon_tensor_concat(const tenon_context* context,
                                                      const tenon_view* views, size_t view_count,
                                                      int32_t axis, tenon_tensor** tensor) {
  return CallCreating(tensor, [&]() -> absl::StatusOr<Tensor> {
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    std::vector<View> parts;
    TENON_RETURN_IF_ERROR(ReadViews("view", views, view_count, Data::kRequired, parts));
    const Attribute along = {"axis", int64_t{axis}};
    TENON_ASSIGN_OR_RETURN(const Operator op, Operator::Create(*FindOpDef("Concat"), {&along, 1}));
    TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> joined, Evaluate(shared, op, parts, 1, {}));
    return joined[0];
  });
}

}  // namespace tenon::capi
