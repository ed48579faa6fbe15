#include "core/runtime/interpreter.h"

#include <utility>

#include "core/select/copy.h"
#include "core/tensor/element.h"

namespace tenon {

absl::Status Interpreter::Run(std::span<const Datum> inputs, std::span<Datum> outputs,
                              RunScope& scope) {
  held_.clear();
  for (const Datum& input : inputs) TENON_RETURN_IF_ERROR(RequireWholeBytes(input));
  return Interpret(inputs, outputs, scope);
}

absl::StatusOr<Tensor> Interpreter::Own(const View& view) const {
  const AllocatorPtr& allocator = context()->allocator();
  TENON_ASSIGN_OR_RETURN(Tensor copy,
                         Tensor::Allocate(allocator, Layout::Dense(view.dtype, view.shape)));
  TENON_RETURN_IF_ERROR(
      view.IsDense() ? CopyBytes(view.as<std::byte>(), copy.view().as<std::byte>(), view.bytes())
                     : CopyOnce(view, copy.view(), allocator));
  return copy;
}

Datum Interpreter::Hold(Tensor tensor) { return {held_.emplace_back(std::move(tensor)).view()}; }

absl::StatusOr<Datum> Interpreter::HoldCopy(const Datum& datum) {
  if (!datum.view.present()) return datum;
  TENON_ASSIGN_OR_RETURN(Tensor copy, Own(datum.view));
  return Hold(std::move(copy));
}

absl::Status RequireWholeBytes(const Datum& datum) {
  const DType dtype = datum.sequence != nullptr ? datum.sequence->dtype : datum.view.dtype;
  if (!kPacked.contains(dtype)) return absl::OkStatus();
  return UnsupportedError("dtype ", dtype, " is not supported in control flow and sequences");
}

absl::Status RequireTensor(const Datum& datum, std::string_view what) {
  if (datum.view.present()) return absl::OkStatus();
  return InvalidError(what, " must be a tensor, got ", datum.KindName());
}

absl::Status RequireSequence(const Datum& datum, std::string_view what) {
  if (datum.sequence != nullptr) return absl::OkStatus();
  return InvalidError(what, " must be a sequence, got ", datum.KindName());
}

absl::StatusOr<int64_t> ReadScalar(const Datum& datum, DTypeSet dtypes, std::string_view what) {
  TENON_RETURN_IF_ERROR(RequireTensor(datum, what));
  if (!dtypes.contains(datum.view.dtype) || datum.view.count() != 1) {
    return InvalidError(what, " must be one element of ", dtypes.ToString(), ", got ",
                        datum.view.layout());
  }
  return LoaderFor<int64_t>(datum.view.dtype)(datum.view.data, 0);
}

absl::StatusOr<int64_t> ResolveIndex(int64_t index, int64_t count, int64_t last,
                                     std::string_view what) {
  if (index >= -count && index <= last) return index < 0 ? index + count : index;
  return InvalidError(what, " ", index, " is outside [", -count, ", ", last, "]");
}

}  // namespace tenon
