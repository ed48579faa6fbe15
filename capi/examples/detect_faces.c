// Finds the faces in a photograph with MediaPipe's detector, and prints each one's box and logit.
// Usage: detect_faces face_detection_short_range.tflite IMAGE.ppm

#include <stdio.h>
#include <stdlib.h>

#include "ppm.h"
#include "tenon/tenon.h"

// There are two anchors for each cell of a 16x16 grid, and then six for each of an 8x8 one.
enum { SIDE = 128, FINE_ANCHORS = 512, ANCHORS = 896, MOST_FACES = 100 };

static float input[SIDE][SIDE][3];
static float offsets[ANCHORS][16];  // A box's centre and size, and then six key points.
static float logits[ANCHORS];
static tenon_rect boxes[ANCHORS];

static int letterbox(tenon_view image, tenon_view tensor, tenon_transform* back) {
  const tenon_preprocess_options options = {.struct_size = sizeof options,
                                            .from_format = TENON_PIXELS_RGB,
                                            .width = SIDE,
                                            .height = SIDE,
                                            .channels_last = 1,
                                            .fit = TENON_FIT_LETTERBOX,
                                            .antialias = 1,
                                            .mean = {127.5F, 127.5F, 127.5F},
                                            .scale = {1 / 127.5F, 1 / 127.5F, 1 / 127.5F}};
  tenon_view outputs[2] = {tensor, tenon_transforms_view(back, 1)};
  tenon_op* op = NULL;
  const int failed = tenon_preprocess_create(NULL, &options, NULL, &op) ||
                     tenon_op_run(op, &image, 1, outputs, 2, NULL, 0);
  tenon_op_release(op);
  return failed;
}

static int run_model(const char* path, tenon_view tensor) {
  const tenon_named_view named = {"input", tensor};
  const tenon_named_view outputs[2] = {
      {"regressors", tenon_dense_view(offsets, TENON_F32, 3, (int64_t[]){1, ANCHORS, 16})},
      {"classificators", tenon_dense_view(logits, TENON_F32, 3, (int64_t[]){1, ANCHORS, 1})}};
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  const int failed = tenon_model_load(NULL, path, NULL, &model) ||
                     tenon_runner_create(model, NULL, &runner) ||
                     tenon_runner_run_into(runner, &named, 1, outputs, 2);
  tenon_runner_release(runner);
  tenon_model_release(model);
  return failed;
}

static tenon_point corner(int anchor, float side) {
  const int cells = anchor < FINE_ANCHORS ? 16 : 8;
  const int cell = anchor < FINE_ANCHORS ? anchor / 2 : (anchor - FINE_ANCHORS) / 6;
  const int row = cell / cells;
  const float step = (float)SIDE / (float)cells;
  const float* box = offsets[anchor];
  return (tenon_point){((float)(cell % cells) + 0.5F) * step + box[0] + side * box[2] / 2,
                       ((float)row + 0.5F) * step + box[1] + side * box[3] / 2};
}

static int print_faces(const tenon_transform* back) {
  for (int i = 0; i < ANCHORS; ++i) {
    boxes[i] = (tenon_rect){tenon_transform_point(back, corner(i, -1)),
                            tenon_transform_point(back, corner(i, 1))};
  }
  const int64_t most = MOST_FACES;
  const float overlap = 0.3F;
  const float least_logit = 0;
  const tenon_view inputs[5] = {tenon_dense_view(boxes, TENON_F32, 3, (int64_t[]){1, ANCHORS, 4}),
                                tenon_dense_view(logits, TENON_F32, 3, (int64_t[]){1, 1, ANCHORS}),
                                tenon_dense_view(&most, TENON_I64, 0, NULL),
                                tenon_dense_view(&overlap, TENON_F32, 0, NULL),
                                tenon_dense_view(&least_logit, TENON_F32, 0, NULL)};
  int64_t kept[MOST_FACES][3];
  tenon_view output = tenon_dense_view(kept, TENON_I64, 2, (int64_t[]){MOST_FACES, 3});
  tenon_op* op = NULL;
  const int failed = tenon_op_create(NULL, "NonMaxSuppression", NULL, 0, NULL, &op) ||
                     tenon_op_run(op, inputs, 5, &output, 1, NULL, 0);
  tenon_op_release(op);
  for (int64_t i = 0; !failed && i < output.shape[0]; ++i) {
    const tenon_rect box = boxes[kept[i][2]];
    printf("%.0f,%.0f,%.0f,%.0f\t%.2f\n", box.top_left.x, box.top_left.y, box.bottom_right.x,
           box.bottom_right.y, logits[kept[i][2]]);
  }
  return failed;
}

int main(int argc, char** argv) {
  long width = 0;
  long height = 0;
  uint8_t* pixels = argc == 3 ? read_ppm(argv[2], &width, &height) : NULL;
  if (pixels == NULL) {
    fprintf(stderr, "usage: detect_faces MODEL.tflite IMAGE.ppm, with a binary PPM of 8 bits\n");
    return 2;
  }
  const tenon_view tensor = tenon_dense_view(input, TENON_F32, 4, (int64_t[]){1, SIDE, SIDE, 3});
  tenon_transform back = {0};
  const int failed =
      letterbox(tenon_image_view(pixels, TENON_U8, width, height, 3, 0), tensor, &back) ||
      run_model(argv[1], tensor) || print_faces(&back);
  if (failed) fprintf(stderr, "error: %s\n", tenon_last_error());
  free(pixels);
  return failed;
}
