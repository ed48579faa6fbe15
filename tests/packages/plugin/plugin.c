// A plug-in that runs a prepared Conv and MatMul on its own buffers, and a model. It also touches
// all that the library keeps for itself: the default context, its threads, and error texts.

#include <stdlib.h>
#include <string.h>

#include "tenon/tenon.h"

enum { CHANNELS = 16, SIDE = 32, COUNT = CHANNELS * SIDE * SIDE };

static float ones[COUNT];
static float result[COUNT];

// On ones, every result is the length of the sum.
static int sums_to(float expected, const char* name, int32_t rank, const int64_t* x_shape,
                   const int64_t* w_shape) {
  const tenon_view x = tenon_dense_view(ones, TENON_F32, rank, x_shape);
  const tenon_view constants[] = {{0}, tenon_dense_view(ones, TENON_F32, rank, w_shape)};
  tenon_op_options options = TENON_INIT(tenon_op_options);
  options.constants = constants;
  options.constant_count = 2;
  tenon_op* op = NULL;
  tenon_view y = {0};
  tenon_step_info step = TENON_INIT(tenon_step_info);
  size_t size = 0;
  int failed = tenon_op_create(NULL, name, NULL, 0, &options, &op) ||
               tenon_op_output_shapes(op, &x, 1, &y, 1);
  y.data = result;
  failed = failed || tenon_op_prepare(op, &x, 1, &y, 1, &size);
  void* workspace = malloc(size + 1);
  failed = failed || tenon_op_run(op, &x, 1, &y, 1, workspace, size) || tenon_op_step(op, &step) ||
           strcmp(step.algorithm, "naive") == 0;
  for (size_t i = 0; i < y.size / sizeof(float); ++i)
    failed = failed || result[i] < expected - 0.01F || result[i] > expected + 0.01F;
  free(workspace);
  tenon_op_release(op);
  return !failed;
}

static int runs_model(const char* path) {
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  const int failed = tenon_model_load(NULL, path, NULL, &model) ||
                     tenon_runner_create(model, NULL, &runner) ||
                     tenon_runner_warm(runner, NULL, 0);
  tenon_runner_release(runner);
  tenon_model_release(model);
  return !failed;
}

int plugin_works(const char* model) {
  for (int i = 0; i < COUNT; ++i) ones[i] = 1;
  return sums_to(9 * CHANNELS, "Conv", 4, (const int64_t[]){1, CHANNELS, SIDE, SIDE},
                 (const int64_t[]){CHANNELS, CHANNELS, 3, 3}) &&
         sums_to(128, "MatMul", 2, (const int64_t[]){128, 128}, (const int64_t[]){128, 128}) &&
         runs_model(model) && !runs_model("a model that is nowhere to be found.onnx") &&
         strstr(tenon_last_error(), "nowhere") != NULL && tenon_catalog_count() > 0 &&
         strcmp(tenon_algorithm_attributes_text(3), "REPRODUCIBLE | NAIVE") == 0;
}
