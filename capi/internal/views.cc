#include "capi/internal/views.h"

#include <algorithm>
#include <span>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "core/base/arithmetic.h"

namespace tenon::capi {

static_assert(TENON_MAX_RANK == kMaxRank && TENON_SPARE_BYTES == kSpareBytes);

absl::StatusOr<Dims> ReadDims(int32_t rank, const int64_t* values) {
  if (rank < 0) return InvalidError("the rank is ", rank);
  if (rank > kMaxRank) return LimitError("rank ", rank, " is above the limit of ", kMaxRank);
  TENON_ASSIGN_OR_RETURN(const auto array, Array("shape", values, rank));
  return Dims(array);
}

absl::StatusOr<View> ReadView(const tenon_view& given, Data data) {
  if (given.dtype == TENON_UNDEFINED) return View();
  TENON_ASSIGN_OR_RETURN(const DType dtype, DTypeFromNumber(given.dtype));
  if (given.rank == -1) {
    return InvalidError("the rank is -1, as when an image's row bytes are not whole elements");
  }
  TENON_ASSIGN_OR_RETURN(const Dims shape, ReadDims(given.rank, given.shape));
  TENON_RETURN_IF_ERROR(CheckShape(shape));
  View view{Layout::Dense(dtype, shape), given.data};
  if (view.empty()) return view;
  // A stride that means nothing may hold anything, and stays out of kernels' arithmetic.
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) view.strides[axis] = given.strides[axis];
  }

  TENON_RETURN_IF_ERROR(view.CheckPacking());
  const auto size = static_cast<int64_t>(std::min<size_t>(given.size, INT64_MAX / 2));
  const auto offset = static_cast<int64_t>(std::min<size_t>(given.offset, INT64_MAX));
  const int64_t begin = SaturatingAdd(offset, view.extent().begin);
  const int64_t end = SaturatingAdd(offset, view.extent().end);
  if (begin < 0 || end > size) {
    return InvalidError(view.layout(), " spans bytes ", begin, " to ", end, ", but its buffer has ",
                        given.size);
  }
  view.spare_bytes = std::min<size_t>(size - end, kSpareBytes);
  if (given.data == nullptr) {
    if (data == Data::kRequired) return InvalidError("its data is NULL");
    return view;
  }
  view.data = static_cast<std::byte*>(given.data) + offset;
  if (reinterpret_cast<uintptr_t>(view.data) % SizeOf(dtype) != 0) {
    return InvalidError("its data is not aligned to the ", SizeOf(dtype), " bytes of ", dtype);
  }
  return view;
}

absl::StatusOr<View> ReadPresentView(const tenon_view* given) {
  if (given == nullptr) return InvalidError("the view is NULL");
  if (given->dtype == TENON_UNDEFINED) return InvalidError("the view has no dtype");
  return ReadView(*given);
}

absl::Status ReadViews(std::string_view noun, const tenon_view* given, size_t count, Data data,
                       std::vector<View>& views) {
  TENON_ASSIGN_OR_RETURN(const auto array, Array(noun, given, count));
  views.clear();
  for (const tenon_view& each : array) {
    const absl::StatusOr<View> view = ReadView(each, data);
    if (!view.ok()) return Within(absl::StrCat(noun, " ", views.size()), view.status());
    views.push_back(*view);
  }
  return absl::OkStatus();
}

absl::Status ReadNamedViews(std::string_view noun, const tenon_named_view* given, size_t count,
                            std::vector<NamedView>& views) {
  TENON_ASSIGN_OR_RETURN(const auto array, Array(noun, given, count));
  views.clear();
  for (const tenon_named_view& each : array) {
    if (each.name == nullptr)
      return InvalidError("the name of ", noun, " ", views.size(), " is NULL");
    const absl::StatusOr<View> view = ReadView(each.view);
    if (!view.ok()) return Within(absl::StrCat(noun, " '", each.name, "'"), view.status());
    views.push_back({each.name, *view});
  }
  return absl::OkStatus();
}

absl::Status ReadOperands(tenon_op* op, const tenon_view* inputs, size_t input_count,
                          Data input_data, const tenon_view* outputs, size_t output_count,
                          Data output_data) {
  TENON_REQUIRE(op);
  absl::Status status = ReadViews("input", inputs, input_count, input_data, op->inputs);
  if (status.ok()) status = ReadViews("output", outputs, output_count, output_data, op->outputs);
  return Within(op->op->bound()->op().name(), status);
}

absl::Status BeginRun(tenon_runner* runner, const tenon_named_view* inputs, size_t input_count) {
  TENON_REQUIRE(runner);
  runner->runner->ForgetRun();
  return ReadNamedViews("input", inputs, input_count, runner->inputs);
}

absl::StatusOr<std::vector<InputShape>> ReadShapes(const tenon_input_shape* given, size_t count) {
  TENON_ASSIGN_OR_RETURN(const auto array, Array("shapes", given, count));
  std::vector<InputShape> shapes;
  for (const tenon_input_shape& shape : array) {
    TENON_REQUIRE(shape.name);
    TENON_ASSIGN_OR_RETURN(const Dims dims, ReadDims(shape.rank, shape.shape));
    shapes.push_back({shape.name, dims});
  }
  return shapes;
}

tenon_view WriteView(const View& view) {
  tenon_view result{view.data, static_cast<size_t>(view.extent().end + view.spare_bytes), 0,
                    static_cast<tenon_dtype>(view.dtype), view.rank()};
  std::ranges::copy(view.shape, result.shape);
  std::ranges::copy(view.strides, result.strides);
  return result;
}

}  // namespace tenon::capi
