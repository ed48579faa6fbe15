// ConvTranspose of one group over one or two axes. A product gives what each input pixel adds
// through each tap, and then each output pixel gathers its share. Both go by blocks of the output.
#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/base/counted.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/common/pixel_rows.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/movement/strided_copy.h"
#include "core/kernels/simd/product/packed_matrix.h"
#include "core/kernels/simd/product/unfolder.h"

namespace tenon::simd {
namespace {

constexpr int64_t kMaxTaps = 256;

struct Packed : PackedWeights {
  CountedVector<PackedMatrix>
      lines;    // For each line of taps. The columns run over its taps, and then channels.
  Tensor bias;  // Once for each tap of a line.
};

bool Accepts(const Constants& constants) {
  // Gathering walks over the gaps between taps.
  const auto is_small = [](int64_t dilation) { return dilation <= 16; };
  const View& w = constants.inputs[1];
  const View& bias = constants.inputs[2];
  return w.dtype == DType::kF32 && (w.rank() == 3 || w.rank() == 4) && !w.empty() &&
         w.shape.back() <= kMaxTaps && constants.op.Int("group") == 1 &&
         std::ranges::all_of(constants.op.Ints("dilations"), is_small) &&
         !constants.IsVariable(2) &&
         (!bias.present() || (bias.dtype == DType::kF32 && bias.shape == Dims{w.shape[1]}));
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View& w = constants.inputs[1];
  const int64_t lines = w.rank() == 4 ? w.shape[2] : 1;
  const int64_t columns = w.shape.back() * w.shape[1];
  const Layout by_line = Layout::Dense(DType::kF32, {w.shape[0], w.shape[1], lines, w.shape.back()})
                             .Permuted({2, 0, 3, 1});
  TENON_ASSIGN_OR_RETURN(const Tensor ordered,
                         Tensor::Allocate(allocator, Layout::Dense(DType::kF32, by_line.shape)));
  StridedCopy(by_line, ordered.view()).Run(w.data, ordered.view().data, {});
  auto packed = std::make_shared<Packed>();
  MatrixSource source =
      MatrixSource::Strided(ordered.view().as<float>(), w.shape[0], columns, columns, 1);
  for (int64_t line = 0; line < lines; ++line, source.data += w.shape[0] * columns) {
    TENON_ASSIGN_OR_RETURN(packed->lines.emplace_back(), PackedMatrix::Pack(source, allocator));
  }
  std::vector<double> bias = ToDoubles(constants.inputs[2]);
  bias.resize(columns);
  for (int64_t i = w.shape[1]; i < columns; ++i) bias[i] = bias[i - w.shape[1]];
  TENON_ASSIGN_OR_RETURN(packed->bias,
                         Tensor::FromDoubles(allocator, DType::kF32, {columns}, bias));
  return packed;
}

constexpr Packer kPacker = {Accepts, Pack};

// The window slides over the result, so its `output` is the shape of this operator's input.
class ConvTransposeKernel : public Kernel {
 public:
  explicit ConvTransposeKernel(const KernelResources& resources)
      : packed_(*static_cast<const Packed*>(resources.packed)),
        threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    window_ = WithRank(problem.params<ConvParams>().window, 2);
    const int64_t columns = packed_.lines[0].columns();
    // A product of several blocks cannot add to the very rows that it writes.
    const bool lines_overlap = window_.Span(0) > window_.strides[0];
    const bool can_add = packed_.lines[0].depth() <= packed_.lines[0].block_depth();
    tiles_ = (!lines_overlap || can_add) && window_.kernel[1] == window_.strides[1] &&
             window_.dilations[1] == 1 && window_.pads_begin[1] == 0 && window_.pads_end[1] == 0;
    // Neighbouring blocks both multiply the pixels whose taps reach into both.
    const int64_t overlap = CeilDiv(window_.Span(1), window_.strides[1]);
    const int64_t pixels = std::max({(int64_t{64} << 10) / columns, 8 * overlap, int64_t{48}});
    block_width_ = std::min(SaturatingMul(pixels, window_.strides[1]), window_.input[1]);
    thread_floats_ =
        RoundUp<int64_t>(std::min(pixels + overlap + 1, window_.output[1]) * columns, 16);
    return threads_ * thread_floats_ * sizeof(float);
  }

  absl::Status Run(const KernelArgs& args) override {
    const Dims tasks = {args.inputs[0].shape[0], window_.input[0],
                        CeilDiv(window_.input[1], block_width_)};
    args.threads.ParallelFor(tasks.product(), [&](int64_t task, int thread) {
      RunBlock(args, IndexAt(tasks, task),
               reinterpret_cast<float*>(args.workspace) + thread * thread_floats_);
    });
    return absl::OkStatus();
  }

 private:
  void RunBlock(const KernelArgs& args, const Dims& task, float* shares) const {
    const auto& params = args.problem.params<ConvParams>();
    const int64_t begin = task[2] * block_width_;
    const int64_t end = std::min(begin + block_width_, window_.input[1]);
    const Rows result = {args.outputs[0].as<float>() + (task[0] * window_.input[0] + task[1]) *
                                                           window_.input[1] *
                                                           params.output_channels,
                         params.output_channels};
    const int64_t first =
        CeilDiv(std::max<int64_t>(begin + window_.pads_begin[1] - window_.Span(1) + 1, 0),
                window_.strides[1]);
    const int64_t last =
        std::min((end - 1 + window_.pads_begin[1]) / window_.strides[1], window_.output[1] - 1);
    ConstRows before = {packed_.bias.view().as<float>()};
    for (int64_t tap = 0; tap < window_.kernel[0] && first <= last && !Interrupted(); ++tap) {
      const int64_t distance = task[1] - window_.Source(0, 0, tap);
      const int64_t y = distance / window_.strides[0];
      if (distance < 0 || distance % window_.strides[0] != 0 || y >= window_.output[0]) continue;
      const PackedMatrix& matrix = packed_.lines[tap];
      const ConstRows image = {args.inputs[0].as<float>(), params.input_channels};
      const ConstRows pixels =
          image.At((task[0] * window_.output[0] + y) * window_.output[1] + first, 0);
      if (tiles_) {
        const Rows to = {result.At(begin, 0).data, matrix.columns()};
        matrix.Multiply(pixels, last - first + 1,
                        {to, before.stride == 0 ? before : ConstRows{to.data, to.stride}});
      } else {
        matrix.Multiply(pixels, last - first + 1, {{shares, matrix.columns()}});
        Gather({shares - first * matrix.columns(), matrix.columns()}, begin, end, before, result);
      }
      before = {result.data, result.stride};
    }
    for (int64_t x = begin; x < end && before.stride == 0; ++x)
      std::copy_n(before.data, result.stride, result.At(x, 0).data);
  }

  void Gather(ConstRows shares, int64_t begin, int64_t end, ConstRows before, Rows result) const {
    const int64_t stride = window_.strides[1];
    const int64_t dilation = window_.dilations[1];
    std::array<const float*, kMaxTaps + 1> terms;
    int64_t nearest = (begin + window_.pads_begin[1]) / stride;
    int64_t phase = (begin + window_.pads_begin[1]) % stride;
    for (int64_t x = begin; x < end; ++x) {
      int64_t count = 0;
      terms[count++] = before.At(x, 0).data;
      const int64_t start = std::min(nearest, window_.output[1] - 1);
      for (int64_t pixel = start, reach = phase + (nearest - start) * stride;
           pixel >= 0 && reach < window_.Span(1); --pixel, reach += stride) {
        if (dilation != 1 && reach % dilation != 0) continue;
        terms[count++] =
            shares.At(pixel, (dilation == 1 ? reach : reach / dilation) * result.stride).data;
      }
      SumPixels(terms.data(), count, result.stride, result.At(x, 0).data);
      if (++phase != stride) continue;
      phase = 0;
      ++nearest;
    }
  }

  const Packed& packed_;
  int threads_;
  Window window_;
  bool tiles_ = false;  // Along a line each output has one tap, so the product is the result.
  int64_t block_width_ = 0;
  int64_t thread_floats_ = 0;
};

}  // namespace

constexpr Algorithm kConvTranspose = {
    .name = "simd.conv_transpose",
    .operators = {"ConvTranspose"},
    .attributes = kReproducible,
    .arrange = ArrangeChannelsLast,
    .packer = &kPacker,
    .create = Create<ConvTransposeKernel>,
};

}  // namespace tenon::simd
