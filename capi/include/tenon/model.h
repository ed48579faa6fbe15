// A loaded model: immutable, shared by any number of Runners, and independent of its source.
#ifndef TENON_MODEL_H_
#define TENON_MODEL_H_

#include "tenon/graph.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_model tenon_model;
typedef struct tenon_canceller tenon_canceller;  // See cancel.h.

// The shape of an input.
typedef struct tenon_input_shape {
  const char* name;
  int32_t rank;
  int64_t shape[TENON_MAX_RANK];
} tenon_input_shape;

// Gives all the bytes of the external data at a location, such as "model.onnx_data". They must
// last until its next call, or the end of the load. The location is relative, and has no way out of
// its folder through "..". Any result but TENON_OK fails the load with that code.
typedef tenon_status (*tenon_resolver)(void* user_data, const char* location, const void** data,
                                       size_t* size);

typedef struct tenon_model_options {
  size_t struct_size;
  const tenon_policy* policy;       // Replaces the context's.
  const tenon_input_shape* shapes;  // Replace those that are declared. A dimension of -1 is free.
  size_t shape_count;
  // Nonzero turns folding and fusion off. With the naive backend too, a Runner is a plain
  // reference interpreter.
  int32_t disable_passes;
  // Nonzero keeps the weights beside their packed form, which tuning and verifying need. A tuning
  // cache file or a policy with `autotune` implies it.
  int32_t keep_weights;
  // Names of inner tensors, which become outputs after the model's own. No fusion hides them.
  const char* const* extra_outputs;
  size_t extra_output_count;
  tenon_resolver resolver;  // Takes the place of the model's folder.
  void* resolver_user_data;
  // Initializers that the file also declares as inputs are constants, unless they are named here.
  // Each then becomes an optional input after the model's own, and keeps its value in a run that is
  // not given it. The name of an ordinary input changes nothing.
  const char* const* overridable_inputs;
  size_t overridable_input_count;
  // Nonzero reads a later ONNX opset as the newest that Tenon knows, instead of refusing it. An
  // operator whose meaning has changed since may then give other results.
  int32_t assume_newest_opset;
  const tenon_canceller* canceller;  // Once it is raised, the load fails with TENON_CANCELLED.
  // In nanoseconds from the call; 0 for none. After it the load fails with TENON_DEADLINE_EXCEEDED.
  uint64_t time_limit;
  // Nonzero gives the output "logits" only its last position, and spares the work on the others.
  // It is 64 bits wide so that the struct ends in no padding.
  int64_t last_logits;
  // The folder of the external data, in place of the model's. With a resolver too, it has the
  // locations for which that gives TENON_NOT_FOUND.
  const char* data_folder;
} tenon_model_options;

// Reads an ONNX or TensorFlow Lite file, told apart by content, and any external data from the same
// folder. If anything is unsupported, the error lists it all.
TENON_API tenon_status tenon_model_load(const tenon_context* context, const char* path,
                                        const tenon_model_options* options, tenon_model** model);

// Reads such a model from memory. External data needs a data folder or a resolver.
TENON_API tenon_status tenon_model_from_bytes(const tenon_context* context, const void* bytes,
                                              size_t size, const tenon_model_options* options,
                                              tenon_model** model);

// Uses the graph's context. Later changes to the graph do not reach the model.
TENON_API tenon_status tenon_model_from_graph(const tenon_graph* graph,
                                              const tenon_model_options* options,
                                              tenon_model** model);

TENON_API void tenon_model_release(tenon_model* model);

typedef struct tenon_model_info {
  size_t struct_size;
  size_t input_count;
  size_t output_count;
  // What the file says about itself; "" or 0 where it says nothing.
  const char* producer;
  const char* producer_version;
  const char* description;
  int64_t version;
  size_t metadata_count;
  size_t overridable_count;
  const char* domain;  // The model's own, such as "com.example".
  const char* graph_name;
  const char* graph_description;
  size_t variable_count;  // Tensors that each Runner keeps from run to run, as its state.
} tenon_model_info;

TENON_API tenon_status tenon_model_describe(const tenon_model* model, tenon_model_info* info);
TENON_API tenon_status tenon_model_input(const tenon_model* model, size_t index,
                                         tenon_port_info* info);
TENON_API tenon_status tenon_model_output(const tenon_model* model, size_t index,
                                          tenon_port_info* info);

// An initializer that the option `overridable_inputs` can name, whether or not it did.
TENON_API tenon_status tenon_model_overridable(const tenon_model* model, size_t index,
                                               tenon_port_info* info);

// One of the file's `metadata_props`, in its order.
TENON_API tenon_status tenon_model_metadata(const tenon_model* model, size_t index,
                                            const char** key, const char** value);

#ifdef __cplusplus
}
#endif

#endif  // TENON_MODEL_H_
