// Undistorts a camera's NV12 frame and letterboxes it into a detector's input, in one pass.

#include <stdio.h>
#include <string.h>

#include "tenon/tenon.h"

enum { WIDTH = 640, HEIGHT = 480, ROW_BYTES = 768, SIDE = 320 };

static uint8_t luma[HEIGHT][ROW_BYTES];
static uint8_t chroma[HEIGHT / 2][ROW_BYTES];
static float lens_map[HEIGHT][WIDTH][2];
static float input[3][SIDE][SIDE];

// Stands in for the camera: black, with a white spot where the lens shows the point (560, 400).
static void capture(void) {
  memset(luma, 16, sizeof luma);
  memset(chroma, 128, sizeof chroma);
  for (int y = 386; y < 393; ++y) memset(&luma[y][541], 235, 6);
}

// Once for each camera. The calibration is as OpenCV gives it.
static int make_lens_map(tenon_view* map) {
  const double camera[9] = {500, 0, 319.5, 0, 500, 239.5, 0, 0, 1};
  const double distortion[4] = {-0.2, 0, 0, 0};
  const tenon_view calibration[2] = {tenon_dense_view(camera, TENON_F64, 2, (int64_t[]){3, 3}),
                                     tenon_dense_view(distortion, TENON_F64, 1, (int64_t[]){4})};
  const tenon_attribute size = tenon_ints_attribute("size", (int64_t[]){HEIGHT, WIDTH}, 2);
  tenon_op* op = NULL;
  const int failed = tenon_op_create(NULL, "UndistortMap", &size, 1, NULL, &op) ||
                     tenon_op_run(op, calibration, 2, map, 1, NULL, 0);
  tenon_op_release(op);
  return failed;
}

// Once for each model.
static tenon_status make_preprocess(tenon_op** op) {
  const tenon_preprocess_options options = {.struct_size = sizeof options,
                                            .from_format = TENON_PIXELS_NV12,
                                            .width = SIDE,
                                            .height = SIDE,
                                            .fit = TENON_FIT_LETTERBOX,
                                            .pad_value = {114, 114, 114},
                                            .scale = {1.0F / 255, 1.0F / 255, 1.0F / 255}};
  return tenon_preprocess_create(NULL, &options, NULL, op);
}

// Stands in for the detector: finds the spot in the input, and maps it back onto the frame.
static void detect(const tenon_transform* transform) {
  const int margin = (SIDE - SIDE * HEIGHT / WIDTH) / 2;
  double sum = 0;
  double x = 0;
  double y = 0;
  for (int row = margin; row < SIDE - margin; ++row) {
    for (int column = 0; column < SIDE; ++column) {
      const double red = input[0][row][column];
      sum += red;
      x += red * (column + 0.5);
      y += red * (row + 0.5);
    }
  }
  const tenon_point spot = {(float)(x / sum), (float)(y / sum)};
  const tenon_point in_frame = tenon_transform_point(transform, spot);
  printf("the spot is at %.0f, %.0f of the input and %.0f, %.0f of the undistorted frame\n", spot.x,
         spot.y, in_frame.x, in_frame.y);
}

int main(void) {
  tenon_view map = tenon_image_view(lens_map, TENON_F32, WIDTH, HEIGHT, 2, 0);
  tenon_op* preprocess = NULL;
  int failed = make_lens_map(&map) || make_preprocess(&preprocess);

  // Once for each frame. NV12 has no third plane, and without regions all of the frame is taken.
  capture();
  const tenon_view inputs[TENON_PREPROCESS_INPUTS] = {
      tenon_image_view(luma, TENON_U8, WIDTH, HEIGHT, 1, ROW_BYTES),
      tenon_image_view(chroma, TENON_U8, WIDTH / 2, HEIGHT / 2, 2, ROW_BYTES),
      [TENON_PREPROCESS_MAP] = map};
  tenon_transform transform = {0};
  tenon_view outputs[2] = {tenon_dense_view(input, TENON_F32, 4, (int64_t[]){1, 3, SIDE, SIDE}),
                           tenon_transforms_view(&transform, 1)};
  tenon_step_info step = TENON_INIT(tenon_step_info);
  failed = failed ||
           tenon_op_run(preprocess, inputs, TENON_PREPROCESS_INPUTS, outputs, 2, NULL, 0) ||
           tenon_op_step(preprocess, &step);
  if (failed) {
    fprintf(stderr, "error: %s\n", tenon_last_error());
  } else {
    detect(&transform);
    printf("the padding is %.3f, by %s\n", input[0][0][0], step.algorithm);
  }
  tenon_op_release(preprocess);
  return failed;
}
