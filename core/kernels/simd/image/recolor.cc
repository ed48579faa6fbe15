// ConvertColor from samples of 16 bits, or to YUV. The end of each row passes through buffers that
// have room for whole blocks.
#include <algorithm>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/plane_stack.h"
#include "core/kernels/simd/image/recolor_rows.h"

namespace tenon::simd {
namespace {

constexpr int64_t kMostEndPixels = Recoloring::kBlock + Recoloring::kReadAhead;
constexpr int64_t kMostPixelBytes = 8;

void Arrange(Problem& problem) {
  PackPlanes(problem);
  for (Layout& plane : problem.outputs) PackRows(plane);
}

struct EndBuffers {
  uint8_t in[2][kMaxPlanes][(kMostEndPixels + Recoloring::kReadAhead) * kMostPixelBytes];
  uint8_t out[4][4 * kMostEndPixels];
};

class RecolorKernel : public Kernel {
 public:
  explicit RecolorKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    params_ = problem.params<ColorParams>();
    plan_ = Recoloring::Of(params_);
    lines_ = params_.target().IsYuv() ? 2 : 1;
    body_ = std::max<int64_t>(params_.width - Recoloring::kReadAhead, 0) / Recoloring::kBlock *
            Recoloring::kBlock;
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    const int64_t bands = CeilDiv(params_.height, lines_);
    const auto convert = [&](int64_t begin, int64_t end, int /*thread*/) {
      EndBuffers buffers = {};
      for (int64_t i = begin; i < end; ++i) ConvertBand(args, i / bands, i % bands, buffers);
    };
    args.threads.ParallelRanges(params_.batch * bands, RowGrain(4 * lines_ * params_.width),
                                convert);
    return absl::OkStatus();
  }

 private:
  void ConvertBand(const KernelArgs& args, int64_t n, int64_t band, EndBuffers& buffers) const {
    const Frame frame = Frame::Of(args.inputs, n);
    const auto target = [&](int plane, int64_t y) {
      const View& view = args.outputs[std::min(plane, plan_.planes - 1)];
      return view.as<uint8_t>() + n * view.strides[0] + y * view.strides[1];
    };
    std::array<PlaneRows, 2> rows{};
    RecolorTargets targets = {{}, {target(1, band), target(2, band)}};
    for (int64_t line = 0; line < lines_; ++line) {
      const int64_t y = std::min(band * lines_ + line, params_.height - 1);
      const int64_t chroma_y = y >> params_.source().components[1].y_shift;
      rows[line] = {frame.Row(0, y), frame.Row(1, chroma_y), frame.Row(2, chroma_y)};
      targets.rows[line] = target(0, y);
    }
    Recolor(plan_, rows, body_, targets);

    const int64_t rest = params_.width - body_;
    for (int64_t line = 0; line < lines_; ++line) {
      for (int plane = 0; plane < params_.source().planes; ++plane) {
        CopyEnd(plane, rows[line][plane], buffers.in[line][plane]);
        rows[line][plane] = buffers.in[line][plane];
      }
    }
    const auto& out = buffers.out;
    Recolor(plan_, rows, RoundUp(rest, Recoloring::kBlock),
            {{buffers.out[0], buffers.out[1]}, {buffers.out[2], buffers.out[3]}});
    for (int64_t line = 0; line < lines_; ++line)
      std::memcpy(targets.rows[line] + body_ * plan_.channels, out[line], rest * plan_.channels);
    for (int plane = 1; plane < plan_.planes; ++plane) {
      const int64_t step = params_.target().components[1].step;
      std::memcpy(targets.chroma[plane - 1] + body_ / 2 * step, out[plane + 1],
                  CeilDiv<int64_t>(rest, 2) * step);
    }
  }

  // A last pixel without a partner is repeated, so that the mean of a square is its own.
  void CopyEnd(int plane, const uint8_t* row, uint8_t* buffer) const {
    const FormatInfo& format = params_.source();
    const int64_t pair_bytes = plan_.pickers[plane].quad_bytes / 2;
    const int64_t rest = params_.width - body_;
    const bool paired = plane > 0 || (format.IsYuv() && format.planes == 1);
    const int64_t bytes = (paired ? RoundUp<int64_t>(rest, 2) : rest) * pair_bytes / 2;
    std::memcpy(buffer, row + body_ / 2 * pair_bytes, bytes);
    if (!paired) std::memcpy(buffer + bytes, buffer + bytes - pair_bytes / 2, pair_bytes / 2);
  }

  ColorParams params_;
  Recoloring plan_;
  int64_t lines_ = 1;  // Rows in a band.
  int64_t body_ = 0;   // Pixels of a row that are read where they lie.
};

}  // namespace

constexpr Algorithm kRecolor = {.name = "simd.recolor",
                                .operators = {"ConvertColor"},
                                .attributes = kReproducible,
                                .arrange = Arrange,
                                .create = Create<RecolorKernel>};

}  // namespace tenon::simd
