#include <fenv.h>
#include <stddef.h>
#include <string.h>

#include "tests/capi/harness.h"

static const char* const kOperators[2] = {"Neg", "Relu"};
static const float kInput[6] = {-1, 2, -3, 4, -5, 6};
static const float kOutput[6] = {1, 0, 3, 0, 5, 0};

static tenon_named_view input_named(const char* name, tenon_dtype dtype, int64_t rows,
                                    int64_t columns) {
  const int64_t shape[2] = {rows, columns};
  const tenon_named_view input = {name, tenon_dense_view(kInput, dtype, 2, shape)};
  return input;
}

static void check_runs(tenon_runner* runner) {
  const tenon_named_view input = input_named("x", TENON_F32, 2, 3);
  tenon_view output;
  CHECK_OK(tenon_runner_run(runner, &input, 1));
  CHECK_OK(tenon_runner_output(runner, "y", &output));
  CHECK(output.rank == 2 && output.shape[0] == 2 && output.strides[0] == 3);
  for (int i = 0; i < 6; ++i) CHECK(((const float*)output.data)[i] == kOutput[i]);
}

static void bad_files_are_named(void) {
  const bytes good = chain_model(kOperators, 2);
  const bytes lacking = chain_model((const char* const[]){"Frob", "Relu", "Twiddle"}, 3);
  tenon_model* model = (tenon_model*)&good;
  CHECK_ERROR(tenon_model_load(NULL, scratch_path("absent.onnx"), NULL, &model), TENON_NOT_FOUND,
              "absent.onnx': ");
  CHECK(model == NULL);
  CHECK_ERROR(tenon_model_load(NULL, scratch_path(""), NULL, &model), TENON_INVALID, "is a folder");
  CHECK_ERROR(tenon_model_load(NULL, write_file("a", "", 0), NULL, &model), TENON_INVALID, "empty");
  CHECK_ERROR(tenon_model_load(NULL, write_file("a", good.data, good.size / 2), NULL, &model),
              TENON_INVALID, "cut off");
  CHECK_ERROR(tenon_model_load(NULL, write_file("a", "<html>404</html>", 16), NULL, &model),
              TENON_INVALID, "not an ONNX");
  CHECK_ERROR(tenon_model_from_bytes(NULL, lacking.data, lacking.size, NULL, &model),
              TENON_UNSUPPORTED, "Frob");
  CHECK(strstr(tenon_last_error(), "Twiddle") != NULL);

  tenon_graph* graph = NULL;
  tenon_graph_info info = TENON_INIT(tenon_graph_info);
  tenon_node_info node = TENON_INIT(tenon_node_info);
  const char* reason = NULL;
  CHECK_OK(tenon_graph_load(NULL, write_file("a", lacking.data, lacking.size), &graph));
  CHECK_OK(tenon_graph_describe(graph, &info));
  CHECK(info.node_count == 3 && info.unsupported_count == 2);
  CHECK_OK(tenon_graph_node(graph, 2, &node));
  CHECK_OK(tenon_graph_unsupported(graph, 1, &reason));
  CHECK(strcmp(node.op, "Twiddle") == 0 && strstr(reason, "Twiddle") != NULL);
  tenon_graph_release(graph);
}

static void bad_inputs_leave_the_runner_usable(tenon_runner* runner) {
  tenon_named_view input = input_named("pixels", TENON_F32, 2, 3);
  CHECK_ERROR(tenon_runner_run(runner, &input, 1), TENON_NOT_FOUND,
              "no input 'pixels'; it has 'x'");
  input = input_named("x", TENON_I32, 2, 3);
  CHECK_ERROR(tenon_runner_run(runner, &input, 1), TENON_INVALID, "expected dtype f32, got i32");
  input = input_named("x", TENON_F32, 3, 2);
  CHECK_ERROR(tenon_runner_run(runner, &input, 1), TENON_INVALID,
              "input 'x': expected shape [batch, 3], got [3, 2]");
  CHECK_ERROR(tenon_runner_run(runner, NULL, 0), TENON_INVALID, "input 'x' is missing");
  check_runs(runner);
}

static void a_model_outlives_its_file_and_handles_go_in_any_order(void) {
  const bytes good = chain_model(kOperators, 2);
  tenon_context* context = NULL;
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  tenon_tensor* taken = NULL;
  tenon_port_info port = TENON_INIT(tenon_port_info);
  tenon_step_info step = TENON_INIT(tenon_step_info);
  tenon_view view;
  CHECK_OK(tenon_context_create(NULL, &context));
  CHECK_OK(tenon_model_load(context, write_file("model", good.data, good.size), NULL, &model));
  write_file("model", "", 0);
  tenon_context_release(context);
  CHECK_OK(tenon_model_input(model, 0, &port));
  CHECK(port.rank == 2 && port.shape[0] == -1 && strcmp(port.symbols[0], "batch") == 0);
  CHECK_ERROR(tenon_model_input(model, 1, &port), TENON_INVALID, "out of range");
  CHECK_OK(tenon_runner_create(model, NULL, &runner));
  tenon_model_release(model);

  bad_inputs_leave_the_runner_usable(runner);
  CHECK_OK(tenon_runner_step(runner, 0, &step));
  CHECK(strcmp(step.op, "Neg+Relu") == 0 && strcmp(step.algorithm, "naive") != 0);
  CHECK_OK(tenon_runner_take_output(runner, "y", &taken));
  tenon_runner_release(runner);
  CHECK_OK(tenon_tensor_view(taken, &view));
  CHECK(((const float*)view.data)[4] == 5);
  tenon_tensor_release(taken);
}

static void option_structs_may_be_older_or_newer(void) {
  const bytes good = chain_model(kOperators, 2);
  tenon_model* model = NULL;
  struct {
    tenon_model_options known;
    int64_t newer;
  } options;
  memset(&options, 0xff, sizeof(options));
  options.known.struct_size = offsetof(tenon_model_options, policy);
  CHECK_OK(tenon_model_from_bytes(NULL, good.data, good.size, &options.known, &model));

  tenon_model_info info = {offsetof(tenon_model_info, output_count), 7, 7};
  CHECK_OK(tenon_model_describe(model, &info));
  CHECK(info.input_count == 1 && info.output_count == 7);
  tenon_model_release(model);

  memset(&options, 0, sizeof(options));
  CHECK_ERROR(tenon_model_from_bytes(NULL, good.data, good.size, &options.known, &model),
              TENON_INVALID, "TENON_INIT");
  options.known.struct_size = sizeof(options);
  CHECK_OK(tenon_model_from_bytes(NULL, good.data, good.size, &options.known, &model));
  tenon_model_release(model);
  options.newer = 1;
  CHECK_ERROR(tenon_model_from_bytes(NULL, good.data, good.size, &options.known, &model),
              TENON_UNSUPPORTED, "newer than this library");
}

#ifndef __wasm__  // WebAssembly has one rounding mode.
static void the_callers_rounding_mode_is_ignored_and_kept(void) {
  const float values[2] = {1, 1e-10F};
  float sum = 0;
  const tenon_view inputs[2] = {tenon_dense_view(&values[0], TENON_F32, 0, NULL),
                                tenon_dense_view(&values[1], TENON_F32, 0, NULL)};
  tenon_view output = tenon_dense_view(&sum, TENON_F32, 0, NULL);
  tenon_op* add = NULL;
  CHECK_OK(tenon_op_create(NULL, "Add", NULL, 0, NULL, &add));
  fesetround(FE_UPWARD);
  CHECK_OK(tenon_op_run(add, inputs, 2, &output, 1, NULL, 0));
  volatile float ours = values[1];
  ours = ours + 1;
  fesetround(FE_TONEAREST);
  CHECK(sum == 1 && ours > 1);
  tenon_op_release(add);
}
#endif

int main(void) {
  CHECK(tenon_version() == TENON_VERSION);
  bad_files_are_named();
  a_model_outlives_its_file_and_handles_go_in_any_order();
  option_structs_may_be_older_or_newer();
#ifndef __wasm__
  the_callers_rounding_mode_is_ignored_and_kept();
#endif
  return 0;
}
