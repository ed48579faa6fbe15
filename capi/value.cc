#include "tenon/value.h"

#include <memory>
#include <utility>
#include <vector>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/views.h"

namespace tenon::capi {
namespace {

size_t TensorCount(const tenon_value& value) {
  return value.sequence != nullptr ? value.sequence->elements.size()
         : value.tensor.present()  ? 1
                                   : 0;
}

// Within a run, an element may be a strided part of a larger tensor.
absl::StatusOr<SequencePtr> WithDenseElements(const Sequence& source,
                                              const AllocatorPtr& allocator) {
  auto sequence = std::make_shared<Sequence>();
  TENON_RETURN_IF_ERROR(WithAllocator(allocator, [&]() -> absl::Status {
    *sequence = source;
    for (Tensor& element : sequence->elements) {
      if (element.view().IsDense()) continue;
      TENON_ASSIGN_OR_RETURN(element, Tensor::CopyOf(allocator, element.view()));
    }
    return absl::OkStatus();
  }));
  return sequence;
}

}  // namespace

extern "C" TENON_API tenon_status tenon_value_create(const tenon_context* context,
                                                     const tenon_view* view, tenon_value** value) {
  return CallCreating(value, [&]() -> absl::StatusOr<Tensor> {
    if (view == nullptr) return Tensor();
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    TENON_ASSIGN_OR_RETURN(const View source, ReadPresentView(view));
    return Tensor::CopyOf(shared->allocator(), source);
  });
}

extern "C" TENON_API tenon_status tenon_value_create_sequence(const tenon_context* context,
                                                              tenon_dtype dtype,
                                                              const tenon_view* elements,
                                                              size_t count, tenon_value** value) {
  return CallCreating(value, [&]() -> absl::StatusOr<tenon_value> {
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    Sequence sequence;
    TENON_ASSIGN_OR_RETURN(sequence.dtype, DTypeFromNumber(dtype));
    std::vector<View> views;
    TENON_RETURN_IF_ERROR(ReadViews("element", elements, count, Data::kRequired, views));
    TENON_RETURN_IF_ERROR(WithAllocator(shared->allocator(), [&] {
      sequence.elements.reserve(count);
      return absl::OkStatus();
    }));
    for (const View& view : views) {
      if (view.dtype != sequence.dtype) {
        return InvalidError("element ", sequence.elements.size(), ": expected dtype ",
                            sequence.dtype, ", got ", view.dtype);
      }
      TENON_ASSIGN_OR_RETURN(sequence.elements.emplace_back(),
                             Tensor::CopyOf(shared->allocator(), view));
    }
    return tenon_value{{}, std::make_shared<const Sequence>(std::move(sequence))};
  });
}

extern "C" TENON_API void tenon_value_release(tenon_value* value) { delete value; }

extern "C" TENON_API tenon_status tenon_value_describe(const tenon_value* value,
                                                       tenon_value_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(value);
    const bool sequence = value->sequence != nullptr;
    const DType dtype = sequence ? value->sequence->dtype : value->tensor.view().dtype;
    const tenon_value_kind otherwise =
        value->tensor.present() ? TENON_VALUE_TENSOR : TENON_VALUE_ABSENT;
    return WriteSized<tenon_value_info>(
        {.kind = sequence ? tenon_value_kind{TENON_VALUE_SEQUENCE} : otherwise,
         .dtype = static_cast<tenon_dtype>(dtype),
         .count = TensorCount(*value)},
        info);
  });
}

extern "C" TENON_API tenon_status tenon_value_tensor(const tenon_value* value, size_t index,
                                                     tenon_view* view) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(value);
    TENON_REQUIRE(view);
    TENON_RETURN_IF_ERROR(CheckIndex("tensor", index, TensorCount(*value)));
    const View& held =
        (value->sequence != nullptr ? value->sequence->elements[index] : value->tensor).view();
    *view = WriteView({Layout::Dense(held.dtype, held.shape), held.data, held.spare_bytes});
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_runner_run_values(tenon_runner* runner,
                                                          const tenon_named_view* views,
                                                          size_t view_count,
                                                          const tenon_named_value* values,
                                                          size_t value_count) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(BeginRun(runner, views, view_count));
    TENON_ASSIGN_OR_RETURN(const auto array, Array("values", values, value_count));
    for (const tenon_named_value& input : array) {
      TENON_REQUIRE(input.name);
      TENON_REQUIRE(input.value);
      runner->inputs.push_back({input.name, input.value->tensor.view(), input.value->sequence});
    }
    return runner->runner->Run(runner->inputs);
  });
}

extern "C" TENON_API tenon_status tenon_runner_take_value(tenon_runner* runner, const char* name,
                                                          tenon_value** value) {
  return CallCreating(value, [&]() -> absl::StatusOr<tenon_value> {
    TENON_REQUIRE(runner);
    TENON_REQUIRE(name);
    TENON_ASSIGN_OR_RETURN(const Datum output, runner->runner->OutputDatum(name));
    tenon_value taken;
    if (output.view.present()) {
      TENON_ASSIGN_OR_RETURN(taken.tensor, runner->runner->TakeOutput(name));
    } else if (output.sequence != nullptr) {
      TENON_ASSIGN_OR_RETURN(
          taken.sequence,
          WithDenseElements(*output.sequence, runner->runner->model().context()->allocator()));
    }
    return taken;
  });
}

}  // namespace tenon::capi
