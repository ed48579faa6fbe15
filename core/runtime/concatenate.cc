#include "core/runtime/concatenate.h"

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/runtime/interpreter.h"
#include "core/select/copy.h"

namespace tenon {
namespace {

View PartOf(const Tensor& element, int axis, bool new_axis) {
  View part = element.view();
  if (new_axis && axis <= part.rank()) {
    part.shape.insert(axis, 1);
    part.strides.insert(axis, 1);
  }
  return part;
}

absl::StatusOr<Dims> JoinedShape(const Sequence& sequence, int axis, bool new_axis) {
  const Tensor* first = &sequence.elements.front();
  const int rank = first->view().rank();
  Dims shape = PartOf(*first, axis, new_axis).shape;
  int64_t length = 0;
  InterruptPoller poller;
  for (const Tensor& element : sequence.elements) {
    if (poller.Interrupted()) return CheckInterrupt();
    const Dims given = PartOf(element, axis, new_axis).shape;
    if (element.view().rank() == rank) {
      // As in Concat, one that adds nothing may have any shape.
      if (given[axis] == 0) continue;
      if (length == 0) {
        first = &element;
        shape = given;
      }
      shape[axis] = given[axis];
    }
    if (given != shape || element.view().rank() != rank) {
      return InvalidError(
          "shapes ", first->view().shape, " and ", element.view().shape,
          new_axis ? " must be the same" : absl::StrCat(" may differ only on axis ", axis));
    }
    length = SaturatingAdd(length, shape[axis]);
  }
  shape[axis] = length;
  TENON_RETURN_IF_ERROR(CheckShape(shape));
  return shape;
}

}  // namespace

absl::StatusOr<Tensor> Concatenate(const Sequence& sequence, int64_t axis, bool new_axis,
                                   const AllocatorPtr& allocator, Threads threads) {
  if (sequence.elements.empty()) return InvalidError("the sequence is empty");
  const int rank = sequence.elements[0].view().rank() + (new_axis ? 1 : 0);
  TENON_ASSIGN_OR_RETURN(const int place, ResolveIndex(axis, rank, rank - 1, "axis"));
  TENON_ASSIGN_OR_RETURN(const Dims shape, JoinedShape(sequence, place, new_axis));
  const DType dtype = sequence.elements[0].view().dtype;
  TENON_ASSIGN_OR_RETURN(Tensor joined, Tensor::Allocate(allocator, Layout::Dense(dtype, shape)));
  if (joined.view().empty()) return joined;

  Copy copy;
  Layout prepared;
  int64_t begin = 0;
  for (const Tensor& element : sequence.elements) {
    const View part = PartOf(element, place, new_axis);
    if (part.dtype != dtype) {
      return InvalidError("a sequence of ", dtype, " cannot hold ", part.dtype);
    }
    if (part.empty()) continue;
    const View target = SliceOf(joined.view(), place, begin, part.shape[place]);
    if (part.layout() != prepared) {
      TENON_RETURN_IF_ERROR(copy.Prepare(part, target, {nullptr, allocator, threads}));
      prepared = part;
    }
    TENON_RETURN_IF_ERROR(copy.Run(part.data, target.data));
    begin += part.shape[place];
  }
  return joined;
}

}  // namespace tenon
