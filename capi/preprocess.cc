#include "tenon/preprocess.h"

#include <array>
#include <initializer_list>
#include <iterator>

#include "capi/internal/boundary.h"

namespace tenon::capi {
namespace {

// The operator refuses any other text, and lists its choices.
tenon_attribute Choice(const char* name, int32_t index,
                       std::initializer_list<const char*> choices) {
  const bool known = index >= 0 && index < std::ssize(choices);
  return tenon_string_attribute(name, known ? choices.begin()[index] : "(an unknown constant)");
}

tenon_attribute Format(const char* name, tenon_pixel_format format) {
  return Choice(
      name, format,
      {"rgb", "bgr", "gray", "rgba", "bgra", "nv12", "nv21", "i420", "yuyv", "uyvy", "p010"});
}

float Or(float given, float otherwise) { return given != 0 ? given : otherwise; }

}  // namespace

extern "C" TENON_API tenon_status tenon_preprocess_create(const tenon_context* context,
                                                          const tenon_preprocess_options* options,
                                                          const tenon_op_options* op_options,
                                                          tenon_op** op) {
  tenon_preprocess_options read;
  const tenon_status status = Call([&]() -> absl::Status {
    if (op != nullptr) *op = nullptr;
    TENON_ASSIGN_OR_RETURN(read, ReadSized(options));
    return read.reserved == 0 ? absl::OkStatus() : InvalidError("'reserved' must be 0");
  });
  if (status != TENON_OK) return status;
  const size_t channels = read.to_format == TENON_PIXELS_GRAY ? 1 : 3;
  const std::array<int64_t, 2> size = {read.height, read.width};
  for (float& scale : read.scale) scale = Or(scale, 1);
  const std::array attributes = {
      Format("from", read.from_format),
      Format("to", read.to_format),
      Choice("yuv_matrix", read.yuv_matrix, {"bt601", "bt709", "bt2020"}),
      tenon_string_attribute("yuv_range", read.full_range != 0 ? "full" : "limited"),
      tenon_int_attribute("odd_width", read.odd_width),
      tenon_int_attribute("bits", read.bits),
      tenon_int_attribute("turns", read.turns),
      tenon_int_attribute("mirror", read.mirror),
      tenon_ints_attribute("size", size.data(), size.size()),
      tenon_string_attribute("format", read.channels_last != 0 ? "nhwc" : "nchw"),
      tenon_int_attribute("dtype", read.dtype != TENON_UNDEFINED ? read.dtype : TENON_F32),
      Choice("fit", read.fit, {"stretch", "letterbox", "crop"}),
      tenon_float_attribute("crop_fraction", Or(read.crop_fraction, 1)),
      Choice("interpolation", read.filter,
             {"linear", "nearest", "cubic", "area", "lanczos3", "lanczos4"}),
      tenon_int_attribute("antialias", read.antialias),
      tenon_float_attribute("cubic_coeff_a", Or(read.cubic_coefficient, -0.75F)),
      Choice("origin", read.origin, {"", "centres", "edges"}),
      tenon_floats_attribute("pad_value", read.pad_value, channels),
      tenon_floats_attribute("mean", read.mean, channels),
      tenon_floats_attribute("scale", read.scale, channels)};
  return tenon_op_create(context, "Preprocess", attributes.data(), attributes.size(), op_options,
                         op);
}

}  // namespace tenon::capi
