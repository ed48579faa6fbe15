// Runs one operator on the program's own buffers, with its weights packed once.

#include <stdio.h>

#include "tenon/tenon.h"

int main(void) {
  const float image[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  const float box[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
  float sums[9];
  const int64_t shape[4] = {1, 1, 3, 3};
  const int64_t pads[4] = {1, 1, 1, 1};

  const tenon_attribute attribute = tenon_ints_attribute("pads", pads, 4);
  const tenon_view constants[2] = {{0}, tenon_dense_view(box, TENON_F32, 4, shape)};
  tenon_op_options options = TENON_INIT(tenon_op_options);
  options.constants = constants;
  options.constant_count = 2;

  const tenon_view input = tenon_dense_view(image, TENON_F32, 4, shape);
  tenon_view output = tenon_dense_view(sums, TENON_F32, 4, shape);
  tenon_step_info step = TENON_INIT(tenon_step_info);
  tenon_op* conv = NULL;
  const int failed = tenon_op_create(NULL, "Conv", &attribute, 1, &options, &conv) ||
                     tenon_op_run(conv, &input, 1, &output, 1, NULL, 0) ||
                     tenon_op_step(conv, &step);
  if (failed) {
    fprintf(stderr, "error: %s\n", tenon_last_error());
  } else {
    printf("the middle row is %g %g %g, by %s\n", sums[3], sums[4], sums[5], step.algorithm);
  }
  tenon_op_release(conv);
  return failed;
}
