#include "core/ops/nn/window.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/ops/schema/symbols.h"

namespace tenon {
namespace {

// In the order of kAutoPadAttribute's choices.
enum class AutoPad { kNotSet, kSameUpper, kSameLower, kValid };

// Only they have a `ceil_mode`.
bool IsPool(const Operator& op) { return op.Has("ceil_mode"); }

// An attribute of `count` values, each of which defaults to the least that it may be.
absl::StatusOr<std::vector<int64_t>> ReadList(const Operator& op, std::string_view name, int count,
                                              int64_t least) {
  std::span<const int64_t> values = op.Ints(name);
  if (values.empty()) return std::vector<int64_t>(count, least);
  // Some exporters state the batch and the channels too.
  if (name == "output_shape" && std::ssize(values) == count + 2) values = values.last(count);
  if (std::ssize(values) != count) {
    return InvalidError("attribute '", name, "' must have ", count, " values, got ", values.size());
  }
  for (const int64_t value : values) {
    if (value < least || value > kMaxElements) {
      return InvalidError("attribute '", name, "' must hold values from ", least, " to ",
                          kMaxElementsText, ", got ", value);
    }
  }
  return std::vector<int64_t>(values.begin(), values.end());
}

void PadToSame(Window& window, int axis, bool extra_at_end) {
  window.output[axis] = CeilDiv(window.input[axis], window.strides[axis]);
  const int64_t covered = (window.output[axis] - 1) * window.strides[axis] + window.Span(axis);
  const int64_t total = std::max<int64_t>(covered - window.input[axis], 0);
  window.pads_begin[axis] = extra_at_end ? total / 2 : total - total / 2;
  window.pads_end[axis] = total - window.pads_begin[axis];
}

absl::Status CountPositions(Window& window, int axis, bool ceil_mode, bool is_pool) {
  const int64_t stride = window.strides[axis];
  const int64_t padded = window.pads_begin[axis] + window.input[axis] + window.pads_end[axis];
  const int64_t slack = padded - window.Span(axis) + (ceil_mode ? stride - 1 : 0);
  // Exporters' shapes come from a division that truncates, which gives a pool one window over an
  // input that is shorter than it by less than a stride.
  if (slack <= (is_pool && !ceil_mode ? -stride : -1)) {
    return InvalidError("the window spans ", window.Span(axis), " on spatial axis ", axis,
                        ", but the padded input has only ", padded);
  }
  window.output[axis] = slack / stride + 1;
  // No window starts in the end padding.
  if (ceil_mode && window.Source(axis, window.output[axis] - 1, 0) >= window.input[axis]) {
    --window.output[axis];
  }
  return absl::OkStatus();
}

// All but the output's shape and the pads that auto_pad makes.
absl::StatusOr<Window> ReadWindow(const Operator& op, const Dims& input, const Dims& kernel) {
  const int rank = input.size();
  if (kernel.size() != rank) {
    return InvalidError("the kernel ", kernel, " must have the input's ", rank, " spatial axes");
  }
  TENON_ASSIGN_OR_RETURN(const auto strides, ReadList(op, "strides", rank, 1));
  TENON_ASSIGN_OR_RETURN(const auto dilations, ReadList(op, "dilations", rank, 1));
  TENON_ASSIGN_OR_RETURN(const auto pads, ReadList(op, "pads", 2 * rank, 0));
  Window window = {.input = input,
                   .output = input,
                   .kernel = kernel,
                   .strides = Dims(strides),
                   .dilations = Dims(dilations),
                   .pads_begin = Dims(std::span(pads).first(rank)),
                   .pads_end = Dims(std::span(pads).last(rank))};
  if (op.Has("auto_pad") && op.Choice<AutoPad>("auto_pad") != AutoPad::kNotSet &&
      window.HasPadding()) {
    // Converters leave both on pools, and ONNX Runtime goes by auto_pad.
    if (!IsPool(op)) {
      return InvalidError("'pads' cannot be used with auto_pad ", op.String("auto_pad"));
    }
    window.pads_begin = window.pads_end = Dims::Filled(rank, 0);
  }
  for (int axis = 0; axis < rank; ++axis) {
    if (kernel[axis] < 1) return InvalidError("the kernel ", kernel, " must be positive");
    if (SaturatingMul(kernel[axis], dilations[axis]) > kMaxElements) {
      return LimitError("the dilated kernel is above the limit of ", kMaxElementsText, " elements");
    }
  }
  return window;
}

}  // namespace

int64_t Window::Overhang(int axis) const {
  const int64_t end = Source(axis, output[axis] - 1, kernel[axis] - 1) + 1;
  return std::max<int64_t>(end - input[axis] - pads_end[axis], 0);
}

bool Window::HasPadding() const {
  const Dims zeros = Dims::Filled(rank(), 0);
  return pads_begin != zeros || pads_end != zeros;
}

absl::StatusOr<Window> ResolveWindow(const Operator& op, const Dims& input, const Dims& kernel) {
  TENON_ASSIGN_OR_RETURN(Window window, ReadWindow(op, input, kernel));
  const auto auto_pad = op.Choice<AutoPad>("auto_pad");
  for (int axis = 0; axis < window.rank(); ++axis) {
    if (IsSymbol(input[axis])) {
      window.output[axis] = kUnknown;
    } else if (auto_pad == AutoPad::kSameUpper || auto_pad == AutoPad::kSameLower) {
      PadToSame(window, axis, auto_pad == AutoPad::kSameUpper);
    } else {
      // ONNX's two formulas for VALID give the same length.
      const bool ceil_mode = auto_pad == AutoPad::kNotSet && op.Flag("ceil_mode");
      TENON_RETURN_IF_ERROR(CountPositions(window, axis, ceil_mode, IsPool(op)));
    }
  }
  return window;
}

absl::StatusOr<Window> ResolveTransposedWindow(const Operator& op, const Dims& output,
                                               const Dims& kernel) {
  TENON_ASSIGN_OR_RETURN(Window window, ReadWindow(op, output, kernel));
  TENON_ASSIGN_OR_RETURN(const auto extra, ReadList(op, "output_padding", window.rank(), 0));
  TENON_ASSIGN_OR_RETURN(const auto stated, ReadList(op, "output_shape", window.rank(), 0));
  const bool is_stated = !op.Ints("output_shape").empty();
  const auto auto_pad = op.Choice<AutoPad>("auto_pad");
  const bool is_same = auto_pad == AutoPad::kSameUpper || auto_pad == AutoPad::kSameLower;
  for (int axis = 0; axis < window.rank(); ++axis) {
    const int64_t stride = window.strides[axis];
    if (extra[axis] >= std::max(stride, window.dilations[axis])) {
      return InvalidError("'output_padding' must be below the stride or the dilation, got ",
                          extra[axis], " on spatial axis ", axis);
    }
    if (SaturatingMul(output[axis], stride) > kMaxElements) {
      return LimitError("the output is above the limit of ", kMaxElementsText, " elements");
    }
    const int64_t covered = (output[axis] - 1) * stride + window.Span(axis);
    int64_t length = covered + extra[axis] - window.pads_begin[axis] - window.pads_end[axis];
    if (is_stated || is_same) {
      length = is_stated ? stated[axis] : output[axis] * stride;
      const int64_t total = std::max<int64_t>(covered + extra[axis] - length, 0);
      window.pads_begin[axis] = auto_pad == AutoPad::kSameUpper ? total / 2 : total - total / 2;
    }
    if (length < 0) {
      return InvalidError("the output would have length ", length, " on spatial axis ", axis);
    }
    window.input[axis] = length;
    window.pads_end[axis] = covered - window.pads_begin[axis] - length;
  }
  return window;
}

Window WholeWindow(const Dims& input) {
  const Dims ones = Dims::Filled(input.size(), 1);
  const Dims zeros = Dims::Filled(input.size(), 0);
  return {.input = input,
          .output = ones,
          .kernel = input,
          .strides = ones,
          .dilations = ones,
          .pads_begin = zeros,
          .pads_end = zeros};
}

Window WithRank(Window window, int rank) {
  while (window.rank() < rank) {
    for (Dims* ones :
         {&window.input, &window.output, &window.kernel, &window.strides, &window.dilations})
      ones->insert(0, 1);
    window.pads_begin.insert(0, 0);
    window.pads_end.insert(0, 0);
  }
  return window;
}

}  // namespace tenon
