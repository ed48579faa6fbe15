// Preprocess with types in place of its attributes' strings. docs/images.md says what it computes.
#ifndef TENON_PREPROCESS_H_
#define TENON_PREPROCESS_H_

#include "tenon/op.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t tenon_pixel_format;
enum {
  TENON_PIXELS_RGB = 0,
  TENON_PIXELS_BGR = 1,
  TENON_PIXELS_GRAY = 2,
  TENON_PIXELS_RGBA = 3,
  TENON_PIXELS_BGRA = 4,
  TENON_PIXELS_NV12 = 5,
  TENON_PIXELS_NV21 = 6,
  TENON_PIXELS_I420 = 7,
  TENON_PIXELS_YUYV = 8,
  TENON_PIXELS_UYVY = 9,
  TENON_PIXELS_P010 = 10
};

typedef int32_t tenon_yuv_matrix;
enum { TENON_YUV_BT601 = 0, TENON_YUV_BT709 = 1, TENON_YUV_BT2020 = 2 };

typedef int32_t tenon_fit;
enum { TENON_FIT_STRETCH = 0, TENON_FIT_LETTERBOX = 1, TENON_FIT_CROP = 2 };

typedef int32_t tenon_filter;
enum {
  TENON_FILTER_LINEAR = 0,
  TENON_FILTER_NEAREST = 1,
  TENON_FILTER_CUBIC = 2,
  TENON_FILTER_AREA = 3,
  TENON_FILTER_LANCZOS3 = 4,
  TENON_FILTER_LANCZOS4 = 5
};

// Where whole coordinates lie in a pixel. Matrices are refused until it is stated.
typedef int32_t tenon_origin;
enum {
  TENON_ORIGIN_UNSTATED = 0,
  TENON_ORIGIN_CENTRES = 1,  // As for the warps, and in OpenCV.
  TENON_ORIGIN_EDGES = 2     // As for regions, and for the types below.
};

// The positions of the inputs after the frame's planes, and the number of them all.
enum {
  TENON_PREPROCESS_REGIONS = 3,
  TENON_PREPROCESS_MAP = 4,
  TENON_PREPROCESS_MATRICES = 5,
  TENON_PREPROCESS_INPUTS = 6
};

typedef struct tenon_preprocess_options {
  size_t struct_size;
  // The frame.
  tenon_pixel_format from_format;
  tenon_yuv_matrix yuv_matrix;
  int32_t full_range;
  int32_t odd_width;
  int32_t bits;    // Of a u16 sample, counted from the lowest. The default is all.
  int32_t turns;   // Clockwise quarter turns that make it upright.
  int32_t mirror;  // Left to right, after the turns.
  // The samples.
  int32_t width;  // These two are required.
  int32_t height;
  tenon_pixel_format to_format;
  int32_t channels_last;
  tenon_dtype dtype;  // The default is f32.
  tenon_fit fit;
  float crop_fraction;  // The default is 1.
  tenon_filter filter;
  int32_t antialias;
  float cubic_coefficient;  // The default is -0.75.
  tenon_origin origin;
  // For each channel; gray takes the first. `pad_value` and `mean` are in codes of 0 to 255.
  float pad_value[3];
  float mean[3];
  float scale[3];    // The default is 1, for a channel that is left 0 too.
  int32_t reserved;  // Fills what would be padding.
} tenon_preprocess_options;

// Run the op with tenon_op_run. Its outputs are the batch and, if wanted, the transforms.
TENON_API tenon_status tenon_preprocess_create(const tenon_context* context,
                                               const tenon_preprocess_options* options,
                                               const tenon_op_options* op_options, tenon_op** op);

// These three count from the pixels' edges, so an image spans 0 to its width and 0 to its height.
typedef struct tenon_point {
  float x;
  float y;
} tenon_point;

typedef struct tenon_rect {
  tenon_point top_left;
  tenon_point bottom_right;
} tenon_rect;

// From a sample back to the upright frame.
typedef struct tenon_transform {
  float from_edges[2][3];
} tenon_transform;

static inline tenon_view tenon_rects_view(const tenon_rect* rects, int64_t count) {
  const int64_t shape[2] = {count, 4};
  return tenon_dense_view(rects, TENON_F32, 2, shape);
}

static inline tenon_view tenon_transforms_view(const tenon_transform* transforms, int64_t count) {
  const int64_t shape[3] = {count, 2, 3};
  return tenon_dense_view(transforms, TENON_F32, 3, shape);
}

static inline tenon_point tenon_transform_point(const tenon_transform* transform,
                                                tenon_point point) {
  const float (*m)[3] = transform->from_edges;
  const tenon_point moved = {m[0][0] * point.x + m[0][1] * point.y + m[0][2],
                             m[1][0] * point.x + m[1][1] * point.y + m[1][2]};
  return moved;
}

#ifdef __cplusplus
}
#endif

#endif  // TENON_PREPROCESS_H_
