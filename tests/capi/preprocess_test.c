// The typed way to make a Preprocess op.

#include <string.h>

#include "tests/capi/harness.h"

int main(void) {
  const uint8_t bgr[2][3] = {{10, 20, 30}, {40, 50, 60}};
  tenon_preprocess_options options = TENON_INIT(tenon_preprocess_options);
  tenon_op* op = NULL;
  CHECK_ERROR(tenon_preprocess_create(NULL, &options, NULL, NULL), TENON_INVALID, "NULL");
  options.fit = 3;
  CHECK_ERROR(tenon_preprocess_create(NULL, &options, NULL, &op), TENON_INVALID, "'fit'");

  options = (tenon_preprocess_options){.struct_size = sizeof options,
                                       .from_format = TENON_PIXELS_BGR,
                                       .turns = -1,
                                       .width = 1,
                                       .height = 4,
                                       .channels_last = 1,
                                       .dtype = TENON_U8,
                                       .fit = TENON_FIT_LETTERBOX,
                                       .filter = TENON_FILTER_NEAREST,
                                       .pad_value = {1, 2, 3},
                                       .mean = {0, 0, 1},
                                       .scale = {2}};
  CHECK_OK(tenon_preprocess_create(NULL, &options, NULL, &op));
  const tenon_rect upright = {{0, 0}, {1, 2}};
  tenon_view inputs[TENON_PREPROCESS_INPUTS] = {
      tenon_image_view(bgr, TENON_U8, 2, 1, 3, 0),
      [TENON_PREPROCESS_REGIONS] = tenon_rects_view(&upright, 1)};
  uint8_t sample[12];
  tenon_transform back = {0};
  tenon_view outputs[2] = {tenon_image_view(sample, TENON_U8, 1, 4, 3, 0),
                           tenon_transforms_view(&back, 1)};
  CHECK_OK(tenon_op_run(op, inputs, TENON_PREPROCESS_INPUTS, outputs, 2, NULL, 0));
  const uint8_t expected[12] = {2, 2, 2, 120, 50, 39, 60, 20, 9, 2, 2, 2};
  CHECK(memcmp(sample, expected, sizeof sample) == 0);
  CHECK(tenon_transform_point(&back, (tenon_point){1, 3}).y == 2);

  // The way back serves as a matrix, once the op knows how it counts.
  inputs[TENON_PREPROCESS_REGIONS] = (tenon_view){0};
  inputs[TENON_PREPROCESS_MATRICES] = tenon_transforms_view(&back, 1);
  CHECK_ERROR(tenon_op_run(op, inputs, TENON_PREPROCESS_INPUTS, outputs, 1, NULL, 0), TENON_INVALID,
              "'origin'");
  tenon_op_release(op);
  options.origin = TENON_ORIGIN_EDGES;
  CHECK_OK(tenon_preprocess_create(NULL, &options, NULL, &op));
  memset(sample, 0, sizeof sample);
  CHECK_OK(tenon_op_run(op, inputs, TENON_PREPROCESS_INPUTS, outputs, 1, NULL, 0));
  CHECK(memcmp(sample, expected, sizeof sample) == 0);
  tenon_op_release(op);
  return 0;
}
