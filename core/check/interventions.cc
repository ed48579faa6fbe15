#include "core/check/interventions.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/tensor/element.h"

namespace tenon {
namespace {

// 64 to 128 last places: well over the rounding of any fast kernel, and well under its limit.
constexpr double kJitter = 0x1p-17;
constexpr double kBf16Jitter = 0x1p-8;
constexpr int64_t kCodesForEachJittered = 256;

double Largest(DType dtype) {
  if (dtype == DType::kF16) return 65504;
  if (dtype == DType::kBF16) return 0x1.fep127;
  return dtype == DType::kF32 ? std::numeric_limits<float>::max()
                              : std::numeric_limits<double>::max();
}

template <typename Visit>
void ForEachOffset(const View& view, const Visit& visit) {
  if (view.empty()) return;
  if (view.IsCompact()) {
    for (int64_t offset = 0, count = view.count(); offset < count; ++offset) visit(offset);
    return;
  }
  Dims index = Dims::Filled(view.rank(), 0);
  do {
    visit(view.OffsetOf(index));
  } while (NextIndex(view.shape, index));
}

template <typename Change>
void ChangeEach(const View& view, const Change& change) {
  const ElementLoader<double> load = LoaderFor<double>(view.dtype);
  const ElementStorer<double> store = StorerFor<double>(view.dtype);
  ForEachOffset(view,
                [&](int64_t offset) { store(view.data, offset, change(load(view.data, offset))); });
}

struct Content {
  bool nan = false;
  bool infinity = false;
  bool lowest = false;
};

Content ContentOf(const View& view) {
  Content content;
  if (!kFloats.contains(view.dtype)) return content;
  const ElementLoader<double> load = LoaderFor<double>(view.dtype);
  const double lowest = -Largest(view.dtype);
  ForEachOffset(view, [&](int64_t offset) {
    const double value = load(view.data, offset);
    content.nan |= std::isnan(value);
    content.infinity |= std::isinf(value);
    content.lowest |= value == lowest;
  });
  return content;
}

}  // namespace

absl::Status RecordDraws(const PlannedStep& step, const AllocatorPtr& allocator, Draws& draws) {
  const Node& node = *step.step().node;
  if (!node.op.def().Is(kRandom)) return absl::OkStatus();
  for (const View& output : step.outputs()) {
    TENON_ASSIGN_OR_RETURN(draws[node.name].emplace_back(), Tensor::CopyOf(allocator, output));
  }
  return absl::OkStatus();
}

void MakeFinite(const View& view) {
  if (!kFloats.contains(view.dtype)) return;
  ChangeEach(view, [largest = Largest(view.dtype)](double value) {
    return std::isnan(value) ? 0 : std::clamp(value, -largest, largest);
  });
}

absl::Status Intervention::Before(const PlannedStep& step) {
  reads_nan_ = reads_infinity_ = false;
  if (step.mode() != PlannedStep::Mode::kLaunch) return absl::OkStatus();
  const Operator& op = step.step().node->op;
  for (size_t i = 0; i < step.inputs().size(); ++i) {
    if (op.def().input(i).Is(kLayoutOnly)) continue;
    const Content content = ContentOf(step.inputs()[i]);
    reads_nan_ |= content.nan;
    // Attention masks spell minus infinity as the lowest number, and two of them are often added.
    reads_infinity_ |= content.infinity || (content.lowest && op.name() == "Add");
  }
  // It may be told to fill in either.
  if (op.name() == "ConstantOfShape") reads_nan_ = reads_infinity_ = true;
  return absl::OkStatus();
}

absl::Status Intervention::After(const PlannedStep& step) {
  // Any other step's outputs are its inputs' memory, or are planned from.
  if (step.mode() != PlannedStep::Mode::kLaunch) return absl::OkStatus();
  const Node& node = *step.step().node;
  if (node.op.def().Is(kRandom)) Replay(step);
  for (const View& output : step.outputs()) {
    const Content content = ContentOf(output);
    const bool new_nan = content.nan && !reads_nan_;
    const bool new_infinity = content.infinity && !reads_infinity_;
    if (new_nan && !first_nan_) first_nan_ = {node.name, "a NaN from " + node.Describe()};
    if (new_infinity && !first_infinity_) {
      first_infinity_ = {node.name, "an infinity from " + node.Describe()};
    }
    if (kind_ == Kind::kMakeFinite && (new_nan || new_infinity)) {
      ChangeEach(output, [&, largest = Largest(output.dtype)](double value) {
        if (std::isnan(value)) return new_nan ? 0 : value;
        return new_infinity ? std::clamp(value, -largest, largest) : value;
      });
    }
    if (kind_ == Kind::kJitter || kind_ == Kind::kJitterAsBf16)
      Jitter(output, node.op.def().traits);
  }
  return absl::OkStatus();
}

void Intervention::Replay(const PlannedStep& step) {
  const std::string& name = step.step().node->name;
  const auto recorded = draws_.find(name);
  if (recorded == draws_.end()) return;
  for (const View& output : step.outputs()) {
    const size_t index = replayed_[name]++;
    if (index >= recorded->second.size()) return;
    const View& drawn = recorded->second[index].view();
    if (drawn.dtype != output.dtype || drawn.shape != output.shape || drawn.empty()) continue;
    const ElementLoader<double> load = LoaderFor<double>(drawn.dtype);
    const ElementStorer<double> store = StorerFor<double>(drawn.dtype);
    Dims at = Dims::Filled(drawn.rank(), 0);
    do {
      store(output.data, output.OffsetOf(at), load(drawn.data, drawn.OffsetOf(at)));
    } while (NextIndex(drawn.shape, at));
  }
}

void Intervention::Jitter(const View& view, uint32_t traits) {
  if ((traits & (kExact | kRandom)) != 0) return;
  if (view.dtype == DType::kF32) {
    const double jitter =
        kind_ == Kind::kJitterAsBf16 && (traits & kSumsProducts) != 0 ? kBf16Jitter : kJitter;
    ChangeEach(view, [&](double value) {
      // A short number, such as a length on its way to a shape, is exact in any kernel.
      const bool is_short = (std::bit_cast<uint32_t>(static_cast<float>(value)) & 0x3ff) == 0;
      const double moved = value * (random_.OneIn(2) ? 1 + jitter : 1 - jitter);
      return is_short || std::abs(value) > Largest(DType::kF32) / 2 ? value : moved;
    });
  } else if ((traits & kRoundsToCodes) != 0 && kIntegers.contains(view.dtype)) {
    int64_t seen = 0;
    // To its neighbour in a pair, which is in range at either end.
    ChangeEach(view, [&](double code) {
      return seen++ % kCodesForEachJittered == 0
                 ? static_cast<double>(static_cast<int64_t>(code) ^ 1)
                 : code;
    });
  }
}

}  // namespace tenon
