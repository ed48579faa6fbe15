#include "tenon/graph.h"

#include <string>
#include <utility>
#include <vector>

#include "capi/internal/attributes.h"
#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/structs.h"
#include "capi/internal/views.h"
#include "core/formats/reader.h"
#include "core/graph/ir/footprint.h"

namespace tenon::capi {
namespace {

tenon_status CallOn(const tenon_graph* graph, absl::FunctionRef<absl::Status(const Graph&)> body) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(graph);
    return body(graph->builder.draft());
  });
}

tenon_status WriteOperand(const tenon_graph* graph, size_t node,
                          std::vector<ValueId> Node::* operands, size_t index, const char** name) {
  return CallOn(graph, [&](const Graph& draft) -> absl::Status {
    TENON_REQUIRE(name);
    TENON_RETURN_IF_ERROR(CheckIndex("node", node, draft.nodes.size()));
    const std::vector<ValueId>& values = draft.nodes[node].*operands;
    TENON_RETURN_IF_ERROR(CheckIndex("index", index, values.size()));
    *name = values[index] == kNoValue ? "" : draft.values[values[index]].name.c_str();
    return absl::OkStatus();
  });
}

}  // namespace

extern "C" TENON_API tenon_status tenon_graph_create(const tenon_context* context,
                                                     tenon_graph** graph) {
  return CallCreating(graph, [&] { return ContextOf(context); });
}

extern "C" TENON_API tenon_status tenon_graph_load(const tenon_context* context, const char* path,
                                                   tenon_graph** graph) {
  return CallCreating(graph, [&]() -> absl::StatusOr<tenon_graph> {
    TENON_REQUIRE(path);
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    tenon_graph loaded{shared};
    TENON_RETURN_IF_ERROR(WithAllocator(shared->allocator(), [&]() -> absl::Status {
      TENON_ASSIGN_OR_RETURN(Graph read, ReadModelFile(path, shared->allocator(),
                                                       {&shared->operators(), &loaded.metadata}));
      TENON_RETURN_IF_ERROR(loaded.memory.Add(shared->allocator(), Footprint(read)));
      loaded.builder = GraphBuilder(std::move(read));
      return absl::OkStatus();
    }));
    return loaded;
  });
}

extern "C" TENON_API void tenon_graph_release(tenon_graph* graph) { delete graph; }

extern "C" TENON_API tenon_status tenon_graph_add_input(tenon_graph* graph, const char* name,
                                                        tenon_dtype dtype, int32_t rank,
                                                        const int64_t* shape) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(graph);
    TENON_REQUIRE(name);
    Port port{.name = name};
    TENON_ASSIGN_OR_RETURN(port.dtype, DTypeFromNumber(dtype));
    if (rank != -1) {
      TENON_ASSIGN_OR_RETURN(port.shape, ReadDims(rank, shape));
    }
    return graph->builder.AddInput(std::move(port));
  });
}

extern "C" TENON_API tenon_status tenon_graph_add_constant(tenon_graph* graph, const char* name,
                                                           const tenon_view* view) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(graph);
    TENON_REQUIRE(name);
    TENON_ASSIGN_OR_RETURN(const View source, ReadPresentView(view));
    TENON_ASSIGN_OR_RETURN(Tensor copy, Tensor::CopyOf(graph->context->allocator(), source));
    return graph->builder.AddConstant(name, std::move(copy));
  });
}

extern "C" TENON_API tenon_status
tenon_graph_add_node(tenon_graph* graph, const char* op, const tenon_attribute* attributes,
                     size_t attribute_count, const char* const* inputs, size_t input_count,
                     const char* const* outputs, size_t output_count) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(graph);
    TENON_ASSIGN_OR_RETURN(Operator read,
                           ReadOperator(op, attributes, attribute_count, *graph->context));
    TENON_ASSIGN_OR_RETURN(const auto input_names, ReadNames("inputs", inputs, input_count));
    TENON_ASSIGN_OR_RETURN(const auto output_names, ReadNames("outputs", outputs, output_count));
    return graph->builder.AddNode("", std::move(read), input_names, output_names);
  });
}

extern "C" TENON_API tenon_status tenon_graph_add_output(tenon_graph* graph, const char* name) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(graph);
    TENON_REQUIRE(name);
    return graph->builder.AddOutput({.name = name});
  });
}

extern "C" TENON_API tenon_status tenon_graph_describe(const tenon_graph* graph,
                                                       tenon_graph_info* info) {
  return CallOn(graph, [&](const Graph& draft) {
    tenon_graph_info ours{.input_count = draft.inputs.size(),
                          .output_count = draft.outputs.size(),
                          .node_count = draft.nodes.size(),
                          .unsupported_count = draft.unsupported.size(),
                          .overridable_count = draft.overridable.size()};
    for (const Value& value : draft.values) ours.constant_bytes += value.constant.view().bytes();
    return WriteSized(ours, info);
  });
}

extern "C" TENON_API tenon_status tenon_graph_input(const tenon_graph* graph, size_t index,
                                                    tenon_port_info* info) {
  return CallOn(graph, [&](const Graph& draft) { return WritePort(draft.inputs, index, info); });
}

extern "C" TENON_API tenon_status tenon_graph_output(const tenon_graph* graph, size_t index,
                                                     tenon_port_info* info) {
  return CallOn(graph, [&](const Graph& draft) { return WritePort(draft.outputs, index, info); });
}

extern "C" TENON_API tenon_status tenon_graph_overridable(const tenon_graph* graph, size_t index,
                                                          tenon_port_info* info) {
  return CallOn(graph,
                [&](const Graph& draft) { return WritePort(draft.overridable, index, info); });
}

extern "C" TENON_API tenon_status tenon_graph_node(const tenon_graph* graph, size_t index,
                                                   tenon_node_info* info) {
  return CallOn(graph, [&](const Graph& draft) -> absl::Status {
    TENON_RETURN_IF_ERROR(CheckIndex("node", index, draft.nodes.size()));
    const Node& node = draft.nodes[index];
    const char* op = node.op.valid() ? node.op.name().data() : node.unsupported_op.c_str();
    return WriteSized<tenon_node_info>({.name = node.name.c_str(),
                                        .op = op,
                                        .input_count = node.inputs.size(),
                                        .output_count = node.outputs.size()},
                                       info);
  });
}

extern "C" TENON_API tenon_status tenon_graph_node_input(const tenon_graph* graph, size_t node,
                                                         size_t index, const char** name) {
  return WriteOperand(graph, node, &Node::inputs, index, name);
}

extern "C" TENON_API tenon_status tenon_graph_node_output(const tenon_graph* graph, size_t node,
                                                          size_t index, const char** name) {
  return WriteOperand(graph, node, &Node::outputs, index, name);
}

extern "C" TENON_API tenon_status tenon_graph_unsupported(const tenon_graph* graph, size_t index,
                                                          const char** message) {
  return CallOn(graph, [&](const Graph& draft) -> absl::Status {
    TENON_REQUIRE(message);
    TENON_RETURN_IF_ERROR(CheckIndex("index", index, draft.unsupported.size()));
    *message = draft.unsupported[index].c_str();
    return absl::OkStatus();
  });
}

}  // namespace tenon::capi
