// Operators of the user's own, for models that have nodes of a domain that Tenon lacks.
#ifndef TENON_USER_OP_H_
#define TENON_USER_OP_H_

#include "tenon/attribute.h"
#include "tenon/context.h"

#ifdef __cplusplus
extern "C" {
#endif

// What a callback is given. All of it lasts only until the callback returns.
typedef struct tenon_user_call {
  size_t struct_size;
  // Every attribute, in the definition's order, with the node's value or else the default.
  const tenon_attribute* attributes;
  size_t attribute_count;
  const tenon_view* inputs;  // Dense and row-major. One that is left out is zeroed.
  size_t input_count;
  tenon_view* outputs;
  size_t output_count;
  char* message;  // A failing callback may write its reason here, ending in NUL.
  size_t message_size;
} tenon_user_call;

typedef tenon_status (*tenon_user_callback)(void* user_data, const tenon_user_call* call);

// Both callbacks may be called from several threads at once. Their results must depend on the call
// alone, since a node whose inputs are constant is run just once, at load.
typedef struct tenon_user_op {
  size_t struct_size;
  const char* name;  // The node's domain, a dot and its type: "com.example.Shuffle".
  // The attributes that it takes, each with its type and default value. Others are refused.
  const tenon_attribute* attributes;
  size_t attribute_count;
  uint64_t shaping_inputs;  // Bit n is set if `infer` needs the values of input n.
  // Checks the inputs, and sets the dtype, rank and shape of each output. It is called when the
  // shapes change. Only shaping inputs have `data`.
  tenon_user_callback infer;
  // Fills the outputs, which are dense and row-major.
  tenon_user_callback run;
  void* user_data;
  // May be NULL. Called once, when the context and all that uses the operator are gone, or at once
  // if it cannot be added.
  void (*release)(void* user_data);
} tenon_user_op;

// Copies the definition. Models, graphs and ops that are made from the context afterwards can use
// it, in place of any operator of Tenon's with that name. The context must not be NULL.
// Thread-safe.
TENON_API tenon_status tenon_context_add_op(const tenon_context* context, const tenon_user_op* op);

#ifdef __cplusplus
}
#endif

#endif  // TENON_USER_OP_H_
