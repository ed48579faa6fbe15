// Runs the model that is named on [1, -2, 3], and prints the output.

#include <stdio.h>

#include "tenon/tenon.h"

int main(int argc, char** argv) {
  const float x[] = {1, -2, 3};
  const int64_t shape[] = {1, 3};
  const tenon_named_view input = {"x", tenon_dense_view(x, TENON_F32, 2, shape)};
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  tenon_view y;
  if (argc != 2 || tenon_model_load(NULL, argv[1], NULL, &model) ||
      tenon_runner_create(model, NULL, &runner) || tenon_runner_run(runner, &input, 1) ||
      tenon_runner_output(runner, "y", &y)) {
    fprintf(stderr, "%s\n", tenon_last_error());
    return 1;
  }
  printf("[%.1f, %.1f]\n", ((float*)y.data)[0], ((float*)y.data)[1]);
  tenon_runner_release(runner);
  tenon_model_release(model);
  return 0;
}
