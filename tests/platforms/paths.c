// Reads and writes files whose names are not ASCII, in a folder that platform_test.py lays out.

#include <string.h>

#include "tests/capi/harness.h"

#define FOLDER "模型 é/"

int main(void) {
  const float x[3] = {1, -2, 3};
  const tenon_named_view input = {"x", tenon_dense_view(x, TENON_F32, 2, (int64_t[]){1, 3})};
  tenon_context_options options = TENON_INIT(tenon_context_options);
  tenon_model_options keep = TENON_INIT(tenon_model_options);
  options.tuning_cache = FOLDER "кэш.txt";
  keep.keep_weights = 1;
  tenon_context* context = NULL;
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  tenon_view y;
  CHECK_OK(tenon_context_create(&options, &context));
  CHECK_ERROR(tenon_model_load(context, FOLDER "ausência.onnx", NULL, &model), TENON_NOT_FOUND,
              FOLDER "ausência.onnx");
  for (char name[] = FOLDER "escape0.onnx", *digit = strchr(name, '0'); *digit < '4'; ++*digit)
    CHECK(tenon_model_load(context, name, NULL, &model) != TENON_OK);
  CHECK_OK(tenon_model_load(context, FOLDER "modèle 😀.onnx", &keep, &model));
  CHECK_OK(tenon_runner_create(model, NULL, &runner));
  CHECK_OK(tenon_runner_tune(runner, &input, 1, NULL));
  CHECK_OK(tenon_runner_run(runner, &input, 1));
  CHECK_OK(tenon_runner_output(runner, "y", &y));
  CHECK(((const float*)y.data)[0] == 5 && ((const float*)y.data)[1] == 0);
  tenon_runner_release(runner);
  tenon_model_release(model);
  tenon_context_release(context);
  return 0;
}
