#include "core/ops/image/color.h"

#include <algorithm>
#include <cstring>

#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/color_rows.h"
#include "core/kernels/simd/image/plane_stack.h"
#include "core/kernels/simd/image/shuffle_rows.h"

namespace tenon::simd {
namespace {

void Arrange(Problem& problem) {
  PackPlanes(problem);
  PackRows(problem.outputs[0]);
}

PixelShuffle ChannelShuffle(const FormatInfo& from, const FormatInfo& to) {
  std::array<int, 4> order = {0, 0, 0, from.channels == 4 ? 3 : PixelShuffle::kOpaque};
  for (size_t i = 0; i < 3; ++i) order[to.components[i].offset] = from.components[i].offset;
  return PixelShuffle::Of(from.channels, to.channels, order, false);
}

bool IsBytesToPixels(const Problem& problem) {
  const auto& params = problem.params<ColorParams>();
  return !params.IsDeep() && !params.target().IsYuv();
}

class ColorKernel : public Kernel {
 public:
  explicit ColorKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<ColorParams>();
    format_ = FrameFormat::Of(params);
    convert_ = ConvertPixelsFor(format_.packing, params.channels());
    // Luma that spans the full range already is gray.
    copies_ = params.from == params.to ||
              (params.source().planes > 1 && params.channels() == 1 && format_.matrix[0][0] == 1);
    if (convert_ == nullptr && !copies_)
      shuffle_ = ChannelShuffle(params.source(), FormatInfo::Of(params.to));
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<ColorParams>();
    const View& dst = args.outputs[0];
    const int shift = params.source().components[1].y_shift;
    const int64_t row_bytes = params.width * params.channels();
    const auto convert = [&](int64_t begin, int64_t end, int /*thread*/) {
      for (int64_t n = begin / params.height; n * params.height < end; ++n) {
        const Frame frame = Frame::Of(args.inputs, n);
        const int64_t top = std::max<int64_t>(begin - n * params.height, 0);
        const int64_t bottom = std::min(end - n * params.height, params.height);
        uint8_t* image = dst.as<uint8_t>() + n * dst.strides[0];
        if (convert_ == nullptr && !copies_) {
          shuffle_.Run({frame.Row(0, top), frame.pitch[0], image + top * dst.strides[1],
                        dst.strides[1], bottom - top, params.width});
          continue;
        }
        for (int64_t y = top; y < bottom; ++y) {
          uint8_t* out = image + y * dst.strides[1];
          if (copies_) {
            std::memcpy(out, frame.Row(0, y), row_bytes);
          } else {
            convert_(format_, {frame.Row(0, y), frame.Row(1, y >> shift), frame.Row(2, y >> shift)},
                     params.width, out);
          }
        }
      }
    };
    args.threads.ParallelRanges(params.batch * params.height, RowGrain(4 * params.width), convert);
    return absl::OkStatus();
  }

 private:
  FrameFormat format_;
  bool copies_ = false;
  ConvertPixels convert_ = nullptr;
  PixelShuffle shuffle_;
};

}  // namespace

constexpr Algorithm kConvertColor = {.name = "simd.convert_color",
                                     .operators = {"ConvertColor"},
                                     .attributes = kReproducible,
                                     .applies = IsBytesToPixels,
                                     .arrange = Arrange,
                                     .create = Create<ColorKernel>};

}  // namespace tenon::simd
