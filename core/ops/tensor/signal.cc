#include "core/ops/tensor/signal.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kDType;
using AttributeType::kInt;

absl::StatusOr<int64_t> ReadPositive(const Problem& problem, size_t input, int64_t otherwise = 0) {
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, input));
  const View& given = problem.inputs[input];
  const int64_t value = given.present() ? ToIntegers(given)[0] : otherwise;
  if (value >= 1 && value <= kMaxElements) return value;
  return InvalidError("'", problem.op->def().input(input).name, "' must be from 1 to ",
                      kMaxElementsText, ", got ", value);
}

absl::Status CheckParts(const Dims& shape, bool real_only, bool complex_only) {
  if ((shape.back() == 1 && !complex_only) || (shape.back() == 2 && !real_only))
    return absl::OkStatus();
  return InvalidError("the last axis must have length ",
                      real_only      ? "1"
                      : complex_only ? "2"
                                     : "1 or 2",
                      " here, got shape ", shape);
}

absl::Status InferDft(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 2));
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 2));
  Dims shape = problem.inputs[0].shape;
  const bool onesided = problem.op->Flag("onesided");
  FourierParams params{.inverse = problem.op->Flag("inverse")};
  params.half_spectrum_input = onesided && params.inverse;
  TENON_RETURN_IF_ERROR(CheckParts(shape, onesided && !params.inverse, params.half_spectrum_input));
  const int64_t axis = problem.inputs[2].present() ? ToIntegers(problem.inputs[2])[0] : -2;
  TENON_ASSIGN_OR_RETURN(params.axis, NormalizeAxis(axis, shape.size()));
  if (params.axis == shape.size() - 1)
    return InvalidError("the last axis holds parts, not a signal");
  const int64_t given = shape[params.axis];
  TENON_ASSIGN_OR_RETURN(
      params.length,
      ReadPositive(problem, 1, params.half_spectrum_input ? 2 * (given - 1) : given));
  shape[params.axis] = onesided && !params.inverse ? params.length / 2 + 1 : params.length;
  shape.back() = params.half_spectrum_input ? 1 : 2;
  problem.SetOutput(0, problem.inputs[0].dtype, shape);
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferStft(Problem& problem) {
  Dims signal = problem.inputs[0].shape;
  // PyTorch exports a real signal without the axis of its parts.
  if (signal.size() == 2) signal.push_back(1);
  if (signal.size() != 3)
    return InvalidError("input 'signal' must have rank 2 or 3, got shape ", signal);
  TENON_RETURN_IF_ERROR(CheckRank(problem, 2, 1));
  const View& window = problem.inputs[2];
  const bool onesided = problem.op->Flag("onesided");
  TENON_RETURN_IF_ERROR(CheckParts(signal, onesided, false));
  FourierParams params{.axis = 2};
  TENON_ASSIGN_OR_RETURN(params.step, ReadPositive(problem, 1));
  TENON_ASSIGN_OR_RETURN(params.length,
                         ReadPositive(problem, 3, window.present() ? window.shape[0] : signal[1]));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {params.length}));
  const int64_t frames =
      signal[1] < params.length ? 0 : (signal[1] - params.length) / params.step + 1;
  problem.SetOutput(0, problem.inputs[0].dtype,
                    {signal[0], frames, onesided ? params.length / 2 + 1 : params.length, 2});
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferMel(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const int64_t bands, ReadPositive(problem, 0));
  TENON_ASSIGN_OR_RETURN(const int64_t length, ReadPositive(problem, 1));
  TENON_ASSIGN_OR_RETURN(const int64_t rate, ReadPositive(problem, 2));
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 3));
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 4));
  const double low = ToDoubles(problem.inputs[3])[0];
  const double high = ToDoubles(problem.inputs[4])[0];
  if (!(low >= 0 && low <= high && std::isfinite(high))) {
    return InvalidError("the edges must be finite, in order and not negative, got ", low, " and ",
                        high);
  }
  const auto mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  problem.SetOutput(0, problem.op->Type("output_datatype"), {length / 2 + 1, bands});
  // The step and the rounding to bins are those of ONNX's reference, as its text gives none.
  SetParams(problem, MelParams{mel(low), (mel(high) - mel(low)) / static_cast<double>(bands + 2),
                               static_cast<double>(length + 1) / static_cast<double>(rate)});
  return absl::OkStatus();
}

// Taylor's series for cos(x), or with `first` 1 for sin(x) / x. Up to pi / 4, the rest is below
// 1e-20.
double TaylorSeries(double x, int first) {
  double sum = 1;
  for (int power = first + 18; power > 1; power -= 2)
    sum = 1 - sum * (x * x / (power * (power - 1)));
  return sum;
}

// clang-format off
constexpr OpDef kSignalOps[] = {
    {"DFT", "The discrete Fourier transform along an axis, or its inverse.",
     {{"input", kFloats}, {"dft_length", kIndices, kOptional | kShaping},
      {"axis", kIndices, kOptional | kShaping}},
     {{"output"}}, {{"inverse", kInt, "0"}, {"onesided", kInt, "0"}}, InferDft, nullptr,
     kSumsProducts},
    {"MelWeightMatrix", "Triangular filters that turn a spectrum into mel bands.",
     {{"num_mel_bins", kIndices, kShaping}, {"dft_length", kIndices, kShaping},
      {"sample_rate", kIndices, kShaping}, {"lower_edge_hertz", kFloats, kShaping},
      {"upper_edge_hertz", kFloats, kShaping}},
     {{"output"}}, {{"output_datatype", kDType, "f32"}}, InferMel},
    {"STFT", "The Fourier transform of each frame of a signal.",
     {{"signal", kFloats}, {"frame_step", kIndices, kShaping},
      {"window", kFloats, kOptional | kLikeFirst}, {"frame_length", kIndices, kOptional | kShaping}},
     {{"output"}}, {{"onesided", kInt, "1"}}, InferStft, nullptr,
     kSumsProducts},
};
// clang-format on

}  // namespace

Complex RootOfUnity(int64_t index, int64_t length) {
  // The nearest quarter turn is split off in integers, and so without error.
  const int64_t quarters = (8 * index + length) / (2 * length);
  const double rest = std::numbers::pi / 2 * static_cast<double>(4 * index - quarters * length) /
                      static_cast<double>(length);
  Complex root = {TaylorSeries(rest, 0), -rest * TaylorSeries(rest, 1)};
  for (int64_t turn = 0; turn < quarters; ++turn) root = {root.imaginary, -root.real};
  return root;
}

double MelParams::Weight(double bin, double start, double peak, double end) {
  const double foot = bin < peak ? start : end;
  return bin == peak ? 1 : foot == peak ? 0 : std::max(0.0, (bin - foot) / (peak - foot));
}

double MelParams::Edge(int64_t index) const {
  const double mel = first_mel + static_cast<double>(index) * mel_step;
  return std::floor(bins_per_hertz * 700 * (std::pow(10, mel / 2595) - 1));
}

std::span<const OpDef> SignalOps() { return kSignalOps; }

}  // namespace tenon
