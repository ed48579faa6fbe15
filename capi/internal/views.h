// Between tenon_view and View. Nothing past this point checks a caller's view again.
#ifndef TENON_CAPI_INTERNAL_VIEWS_H_
#define TENON_CAPI_INTERNAL_VIEWS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/runtime/runner.h"
#include "tenon/op.h"
#include "tenon/runner.h"

namespace tenon::capi {

enum class Data { kRequired, kOptional };

absl::StatusOr<Dims> ReadDims(int32_t rank, const int64_t* values);

// Checks that every element lies within the view's bytes. A zeroed view gives an absent one.
absl::StatusOr<View> ReadView(const tenon_view& given, Data data = Data::kRequired);

// Like ReadView, but refuses NULL and an absent view.
absl::StatusOr<View> ReadPresentView(const tenon_view* given);

// `noun` is "input" or "output". Both reuse the vector's memory.
absl::Status ReadViews(std::string_view noun, const tenon_view* given, size_t count, Data data,
                       std::vector<View>& views);
absl::Status ReadNamedViews(std::string_view noun, const tenon_named_view* given, size_t count,
                            std::vector<NamedView>& views);

// Reads a call's operands into the handle.
absl::Status ReadOperands(tenon_op* op, const tenon_view* inputs, size_t input_count,
                          Data input_data, const tenon_view* outputs, size_t output_count,
                          Data output_data);

// Forgets the Runner's latest run, and reads the inputs into its handle.
absl::Status BeginRun(tenon_runner* runner, const tenon_named_view* inputs, size_t input_count);

absl::StatusOr<std::vector<InputShape>> ReadShapes(const tenon_input_shape* given, size_t count);

// For a view without negative strides.
tenon_view WriteView(const View& view);

}  // namespace tenon::capi

#endif  // TENON_CAPI_INTERNAL_VIEWS_H_
