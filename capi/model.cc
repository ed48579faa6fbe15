#include "tenon/model.h"

#include <utility>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/structs.h"
#include "capi/internal/views.h"
#include "core/formats/reader.h"
#include "core/select/supervised.h"

namespace tenon::capi {
namespace {

absl::StatusOr<ModelOptions> ReadModelOptions(const tenon_model_options& read) {
  ModelOptions options{.passes = read.disable_passes == 0, .keep_weights = read.keep_weights != 0};
  TENON_ASSIGN_OR_RETURN(options.policy, ReadPolicy(read.policy));
  TENON_ASSIGN_OR_RETURN(options.shapes, ReadShapes(read.shapes, read.shape_count));
  TENON_ASSIGN_OR_RETURN(options.extra_outputs,
                         ReadNames("extra outputs", read.extra_outputs, read.extra_output_count));
  TENON_ASSIGN_OR_RETURN(
      options.overridable_inputs,
      ReadNames("overridable inputs", read.overridable_inputs, read.overridable_input_count));
  options.assume_newest_opset = read.assume_newest_opset != 0;
  options.last_logits = read.last_logits != 0;
  return options;
}

Resolver ResolverOf(const tenon_model_options& read) {
  if (read.resolver == nullptr) return {};
  return [&read](const std::string& location) -> absl::StatusOr<std::string_view> {
    const void* data = nullptr;
    size_t size = 0;
    const tenon_status code =
        read.resolver(read.resolver_user_data, location.c_str(), &data, &size);
    TENON_RETURN_IF_ERROR(StatusOf(code, "the resolver failed"));
    TENON_ASSIGN_OR_RETURN(const auto bytes,
                           Array("the resolver's data", static_cast<const char*>(data), size));
    return std::string_view(bytes.data(), bytes.size());
  };
}

absl::StatusOr<tenon_model> CreateModel(
    const absl::StatusOr<ContextPtr>& context, const tenon_model_options* given,
    absl::FunctionRef<absl::StatusOr<Graph>(const AllocatorPtr&, const ReadOptions&)> make_graph) {
  TENON_RETURN_IF_ERROR(context.status());
  TENON_ASSIGN_OR_RETURN(const tenon_model_options read, ReadSized(given));
  TENON_ASSIGN_OR_RETURN(const ModelOptions options, ReadModelOptions(read));
  Interrupt interrupt{"load"};
  if (read.canceller != nullptr) interrupt.cancelled = read.canceller->raised;
  if (read.time_limit != 0) interrupt.deadline = DeadlineAfter(read.time_limit);
  const ScopedInterrupt scope(&interrupt);
  const AllocatorPtr& allocator = (*context)->allocator();
  tenon_model model;
  TENON_RETURN_IF_ERROR(Supervised(allocator, [&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    ReadOptions how = {.operators = &(*context)->operators(),
                       .metadata = &model.metadata,
                       .resolver = ResolverOf(read),
                       .extra_outputs = options.extra_outputs};
    if (read.data_folder != nullptr) how.data_folder = read.data_folder;
    TENON_ASSIGN_OR_RETURN(Graph graph, make_graph(allocator, how));
    TENON_ASSIGN_OR_RETURN(model.model, Model::Create(*context, std::move(graph), options));
    return absl::OkStatus();
  }));
  return model;
}

}  // namespace

extern "C" TENON_API tenon_status tenon_model_load(const tenon_context* context, const char* path,
                                                   const tenon_model_options* options,
                                                   tenon_model** model) {
  return CallCreating(model, [&]() -> absl::StatusOr<tenon_model> {
    TENON_REQUIRE(path);
    return CreateModel(ContextOf(context), options, [&](const auto& allocator, const auto& how) {
      return ReadModelFile(path, allocator, how);
    });
  });
}

extern "C" TENON_API tenon_status tenon_model_from_bytes(const tenon_context* context,
                                                         const void* bytes, size_t size,
                                                         const tenon_model_options* options,
                                                         tenon_model** model) {
  return CallCreating(model, [&]() -> absl::StatusOr<tenon_model> {
    TENON_ASSIGN_OR_RETURN(const auto array, Array("bytes", static_cast<const char*>(bytes), size));
    return CreateModel(ContextOf(context), options, [&](const auto& allocator, const auto& how) {
      return ReadModelBytes({array.data(), array.size()}, allocator, how);
    });
  });
}

extern "C" TENON_API tenon_status tenon_model_from_graph(const tenon_graph* graph,
                                                         const tenon_model_options* options,
                                                         tenon_model** model) {
  return CallCreating(model, [&]() -> absl::StatusOr<tenon_model> {
    TENON_REQUIRE(graph);
    return CreateModel(graph->context, options, [&](const auto& /*allocator*/, const auto& how) {
      *how.metadata = graph->metadata;
      return GraphBuilder(graph->builder).Build();
    });
  });
}

extern "C" TENON_API void tenon_model_release(tenon_model* model) { delete model; }

extern "C" TENON_API tenon_status tenon_model_describe(const tenon_model* model,
                                                       tenon_model_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(model);
    const Metadata& metadata = model->metadata;
    const size_t overridable = model->model->program().graph.overridable.size();
    return WriteSized<tenon_model_info>({.input_count = model->model->visible_inputs().size(),
                                         .output_count = model->model->visible_outputs().size(),
                                         .producer = metadata.producer.c_str(),
                                         .producer_version = metadata.producer_version.c_str(),
                                         .description = metadata.description.c_str(),
                                         .version = metadata.version,
                                         .metadata_count = metadata.entries.size(),
                                         .overridable_count = overridable,
                                         .domain = metadata.domain.c_str(),
                                         .graph_name = metadata.graph_name.c_str(),
                                         .graph_description = metadata.graph_description.c_str(),
                                         .variable_count = model->model->variable_count()},
                                        info);
  });
}

extern "C" TENON_API tenon_status tenon_model_input(const tenon_model* model, size_t index,
                                                    tenon_port_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(model);
    return WritePort(model->model->visible_inputs(), index, info);
  });
}

extern "C" TENON_API tenon_status tenon_model_output(const tenon_model* model, size_t index,
                                                     tenon_port_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(model);
    return WritePort(model->model->visible_outputs(), index, info);
  });
}

extern "C" TENON_API tenon_status tenon_model_overridable(const tenon_model* model, size_t index,
                                                          tenon_port_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(model);
    return WritePort(model->model->program().graph.overridable, index, info);
  });
}

extern "C" TENON_API tenon_status tenon_model_metadata(const tenon_model* model, size_t index,
                                                       const char** key, const char** value) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(model);
    TENON_REQUIRE(key);
    TENON_REQUIRE(value);
    TENON_RETURN_IF_ERROR(CheckIndex("index", index, model->metadata.entries.size()));
    *key = model->metadata.entries[index].first.c_str();
    *value = model->metadata.entries[index].second.c_str();
    return absl::OkStatus();
  });
}

}  // namespace tenon::capi
