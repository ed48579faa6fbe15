// A graph of operators, read from a file or built by hand. Values are known by name, and
// nodes can be added in any order; tenon_model_from_graph checks the whole. Strings that a graph
// hands out are valid until it is changed or released.
#ifndef TENON_GRAPH_H_
#define TENON_GRAPH_H_

#include "tenon/attribute.h"
#include "tenon/context.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_graph tenon_graph;

TENON_API tenon_status tenon_graph_create(const tenon_context* context, tenon_graph** graph);

// Reads an ONNX or TensorFlow Lite file. What Tenon does not support is listed, not refused.
TENON_API tenon_status tenon_graph_load(const tenon_context* context, const char* path,
                                        tenon_graph** graph);

TENON_API void tenon_graph_release(tenon_graph* graph);

// A dimension of -1 is free. A rank of -1 accepts any shape.
TENON_API tenon_status tenon_graph_add_input(tenon_graph* graph, const char* name,
                                             tenon_dtype dtype, int32_t rank, const int64_t* shape);

// Copies the data.
TENON_API tenon_status tenon_graph_add_constant(tenon_graph* graph, const char* name,
                                                const tenon_view* view);

// An input named "" is an absent optional one. The node takes its first output's name.
TENON_API tenon_status tenon_graph_add_node(tenon_graph* graph, const char* op,
                                            const tenon_attribute* attributes,
                                            size_t attribute_count, const char* const* inputs,
                                            size_t input_count, const char* const* outputs,
                                            size_t output_count);

TENON_API tenon_status tenon_graph_add_output(tenon_graph* graph, const char* name);

typedef struct tenon_graph_info {
  size_t struct_size;
  size_t input_count;
  size_t output_count;
  size_t node_count;
  size_t unsupported_count;
  size_t constant_bytes;
  size_t overridable_count;
} tenon_graph_info;

TENON_API tenon_status tenon_graph_describe(const tenon_graph* graph, tenon_graph_info* info);

typedef int32_t tenon_value_kind;
enum { TENON_VALUE_TENSOR = 0, TENON_VALUE_SEQUENCE = 1, TENON_VALUE_ABSENT = 2 };

// An input or output as it is declared. An output's declaration is a hint, and may be missing.
typedef struct tenon_port_info {
  size_t struct_size;
  const char* name;
  tenon_dtype dtype;                    // TENON_UNDEFINED if unknown.
  int32_t rank;                         // -1 if unknown.
  int64_t shape[TENON_MAX_RANK];        // -1 where free.
  const char* symbols[TENON_MAX_RANK];  // The name of a free dimension, or "".
  tenon_value_kind kind;                // A sequence's dtype and shape are those of its elements.
  int32_t optional;                     // Nonzero if it may be absent.
  // Of one that the file marks as quantised: real = (code - zero_point) * scale. Otherwise 0.
  float scale;
  int32_t zero_point;
} tenon_port_info;

TENON_API tenon_status tenon_graph_input(const tenon_graph* graph, size_t index,
                                         tenon_port_info* info);
TENON_API tenon_status tenon_graph_output(const tenon_graph* graph, size_t index,
                                          tenon_port_info* info);

// An initializer that the file also declares as an input. It is a constant, unless the model's
// option `overridable_inputs` names it.
TENON_API tenon_status tenon_graph_overridable(const tenon_graph* graph, size_t index,
                                               tenon_port_info* info);

typedef struct tenon_node_info {
  size_t struct_size;
  const char* name;
  const char* op;
  size_t input_count;  // With the values that its subgraphs read from around it, which come last.
  size_t output_count;
} tenon_node_info;

TENON_API tenon_status tenon_graph_node(const tenon_graph* graph, size_t index,
                                        tenon_node_info* info);

// The name of one of a node's operands; "" for an absent one.
TENON_API tenon_status tenon_graph_node_input(const tenon_graph* graph, size_t node, size_t index,
                                              const char** name);
TENON_API tenon_status tenon_graph_node_output(const tenon_graph* graph, size_t node, size_t index,
                                               const char** name);

// One thing that keeps the graph from running, such as an operator with the nodes that use it.
TENON_API tenon_status tenon_graph_unsupported(const tenon_graph* graph, size_t index,
                                               const char** message);

#ifdef __cplusplus
}
#endif

#endif  // TENON_GRAPH_H_
