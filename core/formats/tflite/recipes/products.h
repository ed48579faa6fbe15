// What the built-in transposed convolution shares with MediaPipe's.
#ifndef TENON_CORE_FORMATS_TFLITE_RECIPES_PRODUCTS_H_
#define TENON_CORE_FORMATS_TFLITE_RECIPES_PRODUCTS_H_

#include "core/formats/tflite/translation.h"

namespace tenon::tflite {

// The weights are the second input. Lengths are a height and a width.
struct TransposedConv {
  // Both give a channels-first value.
  ValueId ToKnownLengths(Translation& op, const Dims& lengths) const;
  ValueId ToLengths(Translation& op, ValueId lengths) const;

  size_t image;
  size_t bias;
  Dims strides;
  bool pads_to_same;
};

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_RECIPES_PRODUCTS_H_
