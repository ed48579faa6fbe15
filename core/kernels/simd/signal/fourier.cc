// DFT and STFT. A task gathers a block of signals, transforms them side by side and scatters them.
//
// f32 is transformed in f64 too. Vocoders divide a bin's parts to take its angle, and in f32 a
// quiet bin often cancels to exactly 0 / 0.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/signal/algorithms.h"
#include "core/kernels/simd/signal/fft.h"
#include "core/ops/tensor/signal.h"

namespace tenon::simd {
namespace {

constexpr int64_t kMostSignals = 32;     // In a block.
constexpr int64_t kBlockNumbers = 1024;  // Both buffers then fit the L1 cache.
constexpr int64_t kLongSignal = 8192;    // It goes alone, and its own strides fill the vectors.

// Where the signals and their spectra lie. Strides count elements.
struct Signals {
  static Signals Of(const Problem& problem) {
    const auto& params = problem.params<FourierParams>();
    const View& x = problem.inputs[0];
    const Layout& y = problem.outputs[0];
    const bool framed = params.step != 0;
    const int axis = framed ? 1 : params.axis;
    Signals signals = {
        .shape = y.shape.slice(0, y.rank() - 1),
        .strides = framed ? Dims{x.strides[0], params.step * x.strides[1], 0} : x.strides,
        .terms = std::min(x.shape[axis],
                          params.half_spectrum_input ? params.length / 2 + 1 : params.length),
        .term_stride = x.strides[axis],
        .complex = x.rank() > axis + 1 && x.shape.back() == 2};
    signals.shape[params.axis] = 1;
    return signals;
  }

  Dims shape;  // An index for each signal.
  Dims strides;
  int64_t terms = 0;  // Those that are not padding.
  int64_t term_stride = 0;
  bool complex = false;
};

template <typename T>
class Block {
 public:
  Block(const KernelArgs& args, const Signals& signals, int64_t first, int64_t count)
      : args_(args),
        params_(args.problem.params<FourierParams>()),
        signals_(signals),
        count_(count) {
    Dims index = IndexAt(signals.shape, first);
    for (int64_t i = 0; i < count; ++i, NextIndex(signals.shape, index)) {
      sources_[i] = targets_[i] = 0;
      for (int axis = 0; axis < index.size(); ++axis) {
        sources_[i] += index[axis] * signals.strides[axis];
        targets_[i] += index[axis] * args.outputs[0].strides[axis];
      }
    }
  }

  void Gather(SplitComplex to) {
    std::fill_n(poison_.begin(), count_, 0);
    for (int64_t n = 0; n < signals_.terms && !poller_.Interrupted(count_); ++n) {
      const double weight = Weight(n);
      for (int64_t i = 0; i < count_; ++i) {
        const Complex term = Term(i, n, weight);
        to.Set(n * count_ + i, term);
        poison_[i] += term.real * 0 + term.imaginary * 0;
      }
    }
    for (double* part : {to.real, to.imaginary})
      std::fill(part + signals_.terms * count_, part + params_.length * count_, 0);
  }

  void Scatter(SplitComplex from) {
    const int64_t bins = args_.outputs[0].shape[params_.axis];
    const double scale = params_.inverse ? 1 / static_cast<double>(params_.length) : 1;
    for (int64_t bin = 0; bin < bins && !poller_.Interrupted(count_); ++bin) {
      const bool real = !signals_.complex && (bin == 0 || 2 * bin == params_.length);
      for (int64_t i = 0; i < count_; ++i) {
        const Complex sum = from.Get(bin * count_ + i);
        // Adding 0 turns -0 into the +0 that a direct sum gives.
        Write(i, bin, {sum.real * scale + 0, real ? 0 : sum.imaginary * scale + 0});
      }
    }
    for (int64_t i = 0; i < count_; ++i) {
      for (int64_t bin = 0; std::isnan(poison_[i]) && bin < bins && !poller_.Interrupted(); ++bin)
        Write(i, bin, SumDirectly(i, bin));
    }
  }

 private:
  // In half a spectrum, a term stands for its mirror image too, which has the same real part.
  double Weight(int64_t n) const {
    if (params_.half_spectrum_input) return n != 0 && 2 * n != params_.length ? 2 : 1;
    const View& window = args_.inputs[2];
    return params_.step != 0 && window.present() ? window.as<T>()[n * window.strides[0]] : 1;
  }

  Complex Term(int64_t signal, int64_t n, double weight) const {
    const View& x = args_.inputs[0];
    const T* term = x.as<T>() + sources_[signal] + n * signals_.term_stride;
    return {weight * term[0], signals_.complex ? weight * term[x.strides.back()] : 0};
  }

  void Write(int64_t signal, int64_t bin, const Complex& value) const {
    const View& y = args_.outputs[0];
    T* to = y.as<T>() + targets_[signal] + bin * y.strides[params_.axis];
    to[0] = static_cast<T>(value.real);
    if (!params_.half_spectrum_input) to[y.strides[y.rank() - 1]] = static_cast<T>(value.imaginary);
  }

  // For a signal that is not finite, whose infinities the butterflies would turn into NaN. No
  // finite term can change its sums.
  Complex SumDirectly(int64_t signal, int64_t bin) {
    const int64_t length = params_.length;
    const int64_t step = params_.inverse ? length - bin : bin;
    Complex sum;
    for (int64_t n = 0, phase = 0; n < signals_.terms && !poller_.Interrupted(); ++n) {
      const Complex term = Term(signal, n, Weight(n));
      if (!std::isfinite(term.real) || !std::isfinite(term.imaginary))
        sum += term * RootOfUnity(phase, length);
      if (std::isnan(sum.real) && std::isnan(sum.imaginary)) break;
      phase += phase + step < length ? step : step - length;
    }
    return sum;
  }

  const KernelArgs& args_;
  const FourierParams params_;
  const Signals& signals_;
  const int64_t count_;
  std::array<int64_t, kMostSignals> sources_;
  std::array<int64_t, kMostSignals> targets_;
  std::array<double, kMostSignals> poison_;  // NaN for a signal that is not finite, and else 0.
  InterruptPoller poller_;
};

class FourierKernel : public Kernel {
 public:
  explicit FourierKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    if (const int64_t length = problem.params<FourierParams>().length; length != fft_.length()) {
      Fft fft(length);
      TENON_RETURN_IF_ERROR(CheckInterrupt());
      fft_ = std::move(fft);
    }
    signals_ = Signals::Of(problem);
    const int64_t fitting = std::clamp<int64_t>(kBlockNumbers / fft_.capacity(), 4, kMostSignals);
    block_ =
        std::min(fft_.capacity() >= kLongSignal ? 1 : fitting / 4 * 4, signals_.shape.product());
    // The extra line keeps the four parts from meeting in the same sets of the cache.
    part_ = RoundUp<int64_t>(block_ * fft_.capacity(), 8) + 8;
    return threads_ * 4 * part_ * sizeof(double);
  }

  absl::Status Run(const KernelArgs& args) override {
    const int64_t total = signals_.shape.product();
    const auto blocks = [&](int64_t begin, int64_t end, int thread) {
      double* scratch = reinterpret_cast<double*>(args.workspace) + 4 * part_ * thread;
      for (int64_t first = begin * block_; first < end * block_ && !Interrupted();
           first += block_) {
        const int64_t count = std::min(block_, total - first);
        if (args.inputs[0].dtype == DType::kF32) {
          Transform<float>(args, first, count, scratch);
        } else {
          Transform<double>(args, first, count, scratch);
        }
      }
    };
    args.threads.ParallelRanges(CeilDiv(total, block_), CeilDiv(4 * kBlockNumbers, part_), blocks);
    return absl::OkStatus();
  }

 private:
  template <typename T>
  void Transform(const KernelArgs& args, int64_t first, int64_t count, double* scratch) const {
    const bool inverse = args.problem.params<FourierParams>().inverse;
    const SplitComplex data = {scratch, scratch + part_};
    const SplitComplex spare = {scratch + 2 * part_, scratch + 3 * part_};
    Block<T> block(args, signals_, first, count);
    block.Gather(inverse ? data.Swapped() : data);
    const SplitComplex spectra = fft_.Run(data, spare, count);
    block.Scatter(inverse ? spectra.Swapped() : spectra);
  }

  int64_t threads_;
  Fft fft_;
  Signals signals_;
  int64_t block_ = 0;
  int64_t part_ = 0;  // The doubles in one part of one buffer.
};

}  // namespace

constexpr Algorithm kFourier = {.name = "simd.fft",
                                .operators = {"DFT", "STFT"},
                                .attributes = kReproducible,
                                .applies = IsF32OrF64,
                                .create = Create<FourierKernel>};

}  // namespace tenon::simd
