// Classifies a photograph with an ImageNet model, and prints the best class and a run's time.
// Usage: classify MODEL.onnx IMAGE.ppm [RUNS]
//
// It needs nothing but C, so it also serves as the example for WebAssembly. See docs/platforms.md.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "ppm.h"
#include "tenon/tenon.h"

enum { SIDE = 224 };

static float input[3][SIDE][SIDE];

static int preprocess(tenon_view image, tenon_view* tensor) {
  const tenon_preprocess_options options = {.struct_size = sizeof options,
                                            .width = SIDE,
                                            .height = SIDE,
                                            .fit = TENON_FIT_CROP,
                                            .crop_fraction = 0.875F,
                                            .antialias = 1,
                                            .mean = {123.675F, 116.28F, 103.53F},
                                            .scale = {0.0171248F, 0.017507F, 0.0174292F}};
  tenon_op* op = NULL;
  const int failed = tenon_preprocess_create(NULL, &options, NULL, &op) ||
                     tenon_op_run(op, &image, 1, tensor, 1, NULL, 0);
  tenon_op_release(op);
  return failed;
}

static void print_best(const tenon_view* logits) {
  const float* values = logits->data;
  long best = 0;
  for (long i = 1; i < logits->shape[1]; ++i) best = values[i] > values[best] ? i : best;
  printf("class %ld, logit %.4f\n", best, values[best]);
}

int main(int argc, char** argv) {
  long width = 0;
  long height = 0;
  uint8_t* pixels = argc == 3 || argc == 4 ? read_ppm(argv[2], &width, &height) : NULL;
  if (pixels == NULL) {
    fprintf(stderr, "usage: classify MODEL.onnx IMAGE.ppm [RUNS], with a binary PPM of 8 bits\n");
    return 2;
  }
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  tenon_port_info in = TENON_INIT(tenon_port_info);
  tenon_port_info out = TENON_INIT(tenon_port_info);
  tenon_named_view named = {NULL,
                            tenon_dense_view(input, TENON_F32, 4, (int64_t[]){1, 3, SIDE, SIDE})};
  const tenon_runner_options one_thread = {.struct_size = sizeof one_thread, .threads = 1};
  tenon_view logits;

  int failed = preprocess(tenon_image_view(pixels, TENON_U8, width, height, 3, 0), &named.view) ||
               tenon_model_load(NULL, argv[1], NULL, &model) || tenon_model_input(model, 0, &in) ||
               tenon_model_output(model, 0, &out) ||
               tenon_runner_create(model, &one_thread, &runner);
  named.name = in.name;
  failed = failed || tenon_runner_run(runner, &named, 1) ||
           tenon_runner_output(runner, out.name, &logits);
  if (!failed && logits.dtype == TENON_F32 && logits.rank == 2 && logits.size > 0)
    print_best(&logits);
  for (long runs = argc == 4 ? strtol(argv[3], NULL, 10) : 0; !failed && runs > 0; --runs) {
    const clock_t start = clock();
    failed = tenon_runner_run(runner, &named, 1);
    printf("%.2f ms\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
  }
  if (failed) fprintf(stderr, "error: %s\n", tenon_last_error());

  tenon_runner_release(runner);
  tenon_model_release(model);
  free(pixels);
  return failed;
}
