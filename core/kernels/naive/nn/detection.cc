#include "core/ops/nn/detection.h"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "core/kernels/function_kernel.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/sorting.h"

namespace tenon::naive {
namespace {

struct Box {
  std::array<double, 2> low;
  std::array<double, 2> high;
  double Area() const { return (high[0] - low[0]) * (high[1] - low[1]); }
};

Box ReadBox(const Reals& boxes, int64_t batch, int64_t index, bool centred) {
  Box box{};
  for (int axis = 0; axis < 2; ++axis) {
    const double a = boxes.Get({batch, index, axis});
    const double b = boxes.Get({batch, index, axis + 2});
    box.low[axis] = centred ? a - b / 2 : std::min(a, b);
    box.high[axis] = centred ? a + b / 2 : std::max(a, b);
  }
  return box;
}

// Rounded to f32, so that a threshold that is meant to equal it does.
float IntersectionOverUnion(const Box& a, const Box& b) {
  double shared = 1;
  for (int axis = 0; axis < 2; ++axis) {
    shared *=
        std::max(std::min(a.high[axis], b.high[axis]) - std::max(a.low[axis], b.low[axis]), 0.0);
  }
  return shared > 0 ? static_cast<float>(shared / (a.Area() + b.Area() - shared)) : 0;
}

ByteCount CandidateBytes(const Problem& problem) {
  return problem.inputs[1].shape[2] * sizeof(int64_t);
}

absl::Status RunSuppression(const KernelArgs& args) {
  const int64_t most = args.problem.params<SuppressionParams>().most_per_class;
  const bool centred = args.problem.op->Flag("center_point_box");
  const Reals boxes(args.inputs[0]);
  const Reals scores(args.inputs[1]);
  const auto threshold = [&](size_t input, double otherwise) {
    const View& given = args.inputs[input];
    return given.present() && !given.empty() ? Reals(given).Load(0) : otherwise;
  };
  const double most_overlap = threshold(3, 0);
  const double least_score = threshold(4, -std::numeric_limits<double>::infinity());
  const Integers labels(args.inputs[5]);
  auto* const candidates = reinterpret_cast<int64_t*>(args.workspace);
  auto* const selected = args.outputs[0].as<int64_t>();
  if (most == 0) return absl::OkStatus();
  int64_t rows = 0;
  ForEachIndex(scores.view().shape.slice(0, 2), [&](const Dims& group) {
    const auto score = [&](int64_t box) { return scores.Get({group[0], group[1], box}); };
    int64_t* end = candidates;
    for (int64_t box = 0; box < scores.view().shape[2] && !ShouldStop(); ++box) {
      if (score(box) > least_score) *end++ = box;
    }
    SortFirst({candidates, end}, end - candidates, [&](int64_t a, int64_t b) {
      const double first = score(a);
      const double second = score(b);
      return first > second ? -1 : int{first < second};
    });
    const int64_t first_row = rows;
    for (const int64_t* next = candidates; next != end && rows - first_row < most; ++next) {
      if (ShouldStop(rows - first_row + 1)) return;
      const Box box = ReadBox(boxes, group[0], *next, centred);
      bool suppressed = false;
      for (int64_t row = first_row; row < rows && !suppressed; ++row) {
        const int64_t kept = selected[3 * row + 2];
        suppressed =
            labels.GetOr({group[0], kept}, 0) == labels.GetOr({group[0], *next}, 0) &&
            IntersectionOverUnion(box, ReadBox(boxes, group[0], kept, centred)) > most_overlap;
      }
      if (!suppressed) std::ranges::copy(Dims{group[0], group[1], *next}, selected + 3 * rows++);
    }
  });
  args.outputs[0].shape[0] = rows;
  return absl::OkStatus();
}

constexpr Algorithm kDetectionAlgorithms[] = {
    {.name = kName,
     .operators = {"NonMaxSuppression"},
     .attributes = kAttributes,
     .create = WithScratch<CandidateBytes, RunSuppression>},
};

}  // namespace

std::span<const Algorithm> DetectionAlgorithms() { return kDetectionAlgorithms; }

}  // namespace tenon::naive
