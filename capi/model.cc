#include "tenon/model.h"

#include <utility>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/structs.h"
#include "capi/internal/views.h"
#include "core/onnx/reader.h"

namespace tenon::capi {
namespace {

absl::StatusOr<ModelOptions> ReadOptions(const tenon_model_options* given) {
  TENON_ASSIGN_OR_RETURN(const tenon_model_options read, ReadSized(given));
  ModelOptions options{.passes = read.disable_passes == 0, .keep_weights = read.keep_weights != 0};
  TENON_ASSIGN_OR_RETURN(options.policy, ReadPolicy(read.policy));
  TENON_ASSIGN_OR_RETURN(const auto shapes, Array("shapes", read.shapes, read.shape_count));
  for (const tenon_input_shape& shape : shapes) {
    TENON_REQUIRE(shape.name);
    TENON_ASSIGN_OR_RETURN(const Dims dims, ReadDims(shape.rank, shape.shape));
    options.shapes.push_back({shape.name, dims});
  }
  return options;
}

absl::StatusOr<ModelPtr> CreateModel(
    const absl::StatusOr<ContextPtr>& context, const tenon_model_options* given,
    absl::FunctionRef<absl::StatusOr<Graph>(Context&)> make_graph) {
  TENON_RETURN_IF_ERROR(context.status());
  TENON_ASSIGN_OR_RETURN(const ModelOptions options, ReadOptions(given));
  TENON_ASSIGN_OR_RETURN(Graph graph, make_graph(**context));
  return Model::Create(*context, std::move(graph), options);
}

}  // namespace

extern "C" tenon_status tenon_model_load(const tenon_context* context, const char* path,
                                         const tenon_model_options* options, tenon_model** model) {
  return CallCreating(model, [&]() -> absl::StatusOr<ModelPtr> {
    TENON_REQUIRE(path);
    return CreateModel(ContextOf(context), options, [&](Context& shared) {
      return onnx::ReadModelFile(path, shared.allocator(), {&shared.operators()});
    });
  });
}

extern "C" tenon_status tenon_model_from_bytes(const tenon_context* context, const void* bytes,
                                               size_t size, const tenon_model_options* options,
                                               tenon_model** model) {
  return CallCreating(model, [&]() -> absl::StatusOr<ModelPtr> {
    TENON_ASSIGN_OR_RETURN(const auto array, Array("bytes", static_cast<const char*>(bytes), size));
    return CreateModel(ContextOf(context), options, [&](Context& shared) {
      return onnx::ReadModelBytes({array.data(), array.size()}, shared.allocator(),
                                  {&shared.operators()});
    });
  });
}

extern "C" tenon_status tenon_model_from_graph(const tenon_graph* graph,
                                               const tenon_model_options* options,
                                               tenon_model** model) {
  return CallCreating(model, [&]() -> absl::StatusOr<ModelPtr> {
    TENON_REQUIRE(graph);
    return CreateModel(graph->context, options,
                       [&](Context& /*shared*/) { return GraphBuilder(graph->builder).Build(); });
  });
}

extern "C" void tenon_model_release(tenon_model* model) { delete model; }

extern "C" tenon_status tenon_model_describe(const tenon_model* model, tenon_model_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(model);
    return WriteSized<tenon_model_info>({.input_count = model->model->inputs().size(),
                                         .output_count = model->model->outputs().size()},
                                        info);
  });
}

extern "C" tenon_status tenon_model_input(const tenon_model* model, size_t index,
                                          tenon_port_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(model);
    return WritePort(model->model->inputs(), index, info);
  });
}

extern "C" tenon_status tenon_model_output(const tenon_model* model, size_t index,
                                           tenon_port_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(model);
    return WritePort(model->model->outputs(), index, info);
  });
}

}  // namespace tenon::capi
