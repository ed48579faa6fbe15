// NonMaxSuppression. A task is one class of one image: it sorts the boxes that score enough, and
// tests each against vectors of those that it has kept. The tasks' rows are then closed up.
//
// Detectors keep their classes apart by shifting each one's boxes. So many boxes are first cut into
// clusters, with gaps between them on one axis, and each meets only those of its own. Labels cut
// them likewise.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/ordering/algorithms.h"
#include "core/kernels/simd/ordering/keys.h"
#include "core/kernels/simd/ordering/scan_rows.h"
#include "core/kernels/simd/ordering/sort.h"
#include "core/ops/nn/detection.h"

namespace tenon::simd {
namespace {

constexpr size_t kLabels = 5;
constexpr int64_t kRowLength = 3;  // Image, class and box.

bool HasOnlyF32(const Problem& problem) {
  return std::ranges::all_of(problem.inputs, [](const View& input) {
    return input.dtype == DType::kF32 || !kFloats.contains(input.dtype);
  });
}

float ScalarOr(const View& given, float otherwise) {
  return given.present() && !given.empty() ? *given.as<float>() : otherwise;
}

Box BoxOf(const float* numbers, bool centred) {
  Box box = {};
  for (int axis = 0; axis < 2; ++axis) {
    const double a = numbers[axis];
    const double b = numbers[axis + 2];
    box.low[axis] = centred ? a - b / 2 : std::min(a, b);
    box.high[axis] = centred ? a + b / 2 : std::max(a, b);
  }
  box.area = (box.high[0] - box.low[0]) * (box.high[1] - box.low[1]);
  return box;
}

// Fewer boxes are not worth a list of their own.
constexpr int64_t kLeastCluster = 64;
// Nor is clustering worth its sort if no more than these are kept.
constexpr int64_t kMostUnclustered = 512;

class SuppressionKernel : public Kernel {
 public:
  explicit SuppressionKernel(const KernelResources& resources)
      : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const Dims& scores = problem.inputs[1].shape;
    classes_ = scores[1];
    boxes_ = scores[2];
    most_ = problem.params<SuppressionParams>().most_per_class;
    tasks_ = most_ == 0 ? 0 : scores[0] * classes_;
    centred_ = problem.op->Flag("center_point_box");
    scratch_ = {};
    candidates_ = scratch_.Add<Ranked>(2 * boxes_);
    const bool has_labels = problem.inputs[kLabels].present();
    const bool clusters = has_labels || most_ > kMostUnclustered;
    const int64_t lists = clusters ? boxes_ / (has_labels ? 1 : kLeastCluster) + 1 : 1;
    edges_ = scratch_.Add<double>(clusters ? boxes_ : 0);
    by_edge_ = scratch_.Add<Ranked>(clusters ? 2 * boxes_ : 0);
    list_of_ = scratch_.Add<int64_t>(clusters ? boxes_ : 0);
    lists_ = scratch_.Add<BoxList>(lists);
    kept_ = scratch_.Add<double>(BoxList::kMembers *
                                 ((clusters ? boxes_ : most_) + lists * BoxList::kPadding));
    return threads_ * scratch_.bytes() + tasks_ * sizeof(int64_t);
  }

  absl::Status Run(const KernelArgs& args) override {
    auto* const counts = reinterpret_cast<int64_t*>(args.workspace + threads_ * scratch_.bytes());
    const auto tasks = [&](int64_t begin, int64_t end, int thread) {
      InterruptPoller poller;
      for (int64_t task = begin; task < end && !poller.Interrupted(boxes_); ++task)
        counts[task] = Select(args, task, args.workspace + thread * scratch_.bytes(), poller);
    };
    args.threads.ParallelRanges(tasks_, 4096 / (boxes_ + 1) + 1, tasks);
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    auto* const selected = args.outputs[0].as<int64_t>();
    int64_t rows = 0;
    for (int64_t task = 0; task < tasks_; rows += counts[task++]) {
      std::memmove(selected + rows * kRowLength, selected + task * most_ * kRowLength,
                   counts[task] * kRowLength * sizeof(int64_t));
    }
    args.outputs[0].shape[0] = rows;
    return absl::OkStatus();
  }

 private:
  // The best first.
  std::span<Ranked> Candidates(const float* scores, float least, Ranked* list) const {
    size_t count = 0;
    for (int64_t box = 0; box < boxes_; ++box) {
      if (!(scores[box] > least)) box = FindBeyond(scores, box, boxes_, least, true);
      if (box < boxes_ && scores[box] > least) list[count++].index = box;
    }
    reader_.read({scores, 1, true}, {list, count});
    SortByKey({list, count}, list + boxes_);
    return {list, count};
  }

  // Starts a list for each cluster, and gives the number of each box's. Null if there is only one.
  const int64_t* Cluster(std::span<const Ranked> candidates, const float* boxes, float most_overlap,
                         std::byte* scratch) const {
    BoxList* lists = lists_.In(scratch);
    const int64_t count = std::ssize(candidates);
    lists[0] = {kept_.In(scratch), RoundUp(std::min(most_, count), BoxList::kPadding)};
    if (std::min(most_, count) <= kMostUnclustered || !(most_overlap >= 0)) return nullptr;
    double* edges = edges_.In(scratch);
    const std::span by_edge(by_edge_.In(scratch), count);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t index = by_edge[i].index = candidates[i].index;
      const Box box = BoxOf(boxes + 4 * index, centred_);
      if (!std::isfinite(box.area)) return nullptr;
      edges[index] = box.low[0];
    }
    KeyReader::For(DType::kF64).read({edges, 1, false}, by_edge);
    SortByKey(by_edge, by_edge.data() + boxes_);
    if (Interrupted()) return nullptr;
    int64_t* list_of = list_of_.In(scratch);
    double* unused = kept_.In(scratch);
    for (int64_t first = 0, list = 0; first < count; ++list) {
      double reach = -std::numeric_limits<double>::infinity();
      int64_t end = first;
      for (; end < count && (end - first < kLeastCluster || edges[by_edge[end].index] < reach);
           ++end) {
        reach = std::max(reach, BoxOf(boxes + 4 * by_edge[end].index, centred_).high[0]);
        list_of[by_edge[end].index] = list;
      }
      lists[list] = {unused, RoundUp(end - first, BoxList::kPadding)};
      unused += BoxList::kMembers * lists[list].capacity;
      first = end;
    }
    return list_of;
  }

  // The same, with a list for each label.
  const int64_t* Group(std::span<const Ranked> candidates, const View& labels, int64_t image,
                       std::byte* scratch) const {
    const std::span by_label(by_edge_.In(scratch), candidates.size());
    std::ranges::copy(candidates, by_label.begin());
    const std::byte* first = labels.as<std::byte>() + image * boxes_ * SizeOf(labels.dtype);
    KeyReader::For(labels.dtype).read({first, 1, false}, by_label);
    SortByKey(by_label, by_label.data() + boxes_);
    int64_t* list_of = list_of_.In(scratch);
    double* unused = kept_.In(scratch);
    for (int64_t begin = 0, list = 0; begin < std::ssize(by_label); ++list) {
      int64_t end = begin;
      for (; end < std::ssize(by_label) && by_label[end].key == by_label[begin].key; ++end)
        list_of[by_label[end].index] = list;
      lists_.In(scratch)[list] = {unused, RoundUp(end - begin, BoxList::kPadding)};
      unused += BoxList::kMembers * lists_.In(scratch)[list].capacity;
      begin = end;
    }
    return list_of;
  }

  // Writes to the task's own share of the output, and gives the number of rows.
  int64_t Select(const KernelArgs& args, int64_t task, std::byte* scratch,
                 InterruptPoller& poller) const {
    const int64_t image = task / classes_;
    const float most_overlap = ScalarOr(args.inputs[3], 0);
    const float least_score = ScalarOr(args.inputs[4], -std::numeric_limits<float>::infinity());
    const float* scores = args.inputs[1].as<float>() + task * boxes_;
    const float* boxes = args.inputs[0].as<float>() + image * boxes_ * 4;
    int64_t* row = args.outputs[0].as<int64_t>() + task * most_ * kRowLength;
    const std::span<Ranked> candidates = Candidates(scores, least_score, candidates_.In(scratch));
    if (Interrupted()) return 0;
    const View& labels = args.inputs[kLabels];
    const int64_t* list_of = labels.present() ? Group(candidates, labels, image, scratch)
                                              : Cluster(candidates, boxes, most_overlap, scratch);
    if (Interrupted()) return 0;
    int64_t count = 0;
    for (const Ranked& candidate : candidates) {
      BoxList& kept = lists_.In(scratch)[list_of != nullptr ? list_of[candidate.index] : 0];
      if (count == most_ || poller.Interrupted(kept.count + 1)) break;
      const Box box = BoxOf(boxes + 4 * candidate.index, centred_);
      if (OverlapsAny(box, kept, most_overlap)) continue;
      kept.Append(box);
      ++count;
      for (const int64_t value : {image, task % classes_, candidate.index}) *row++ = value;
    }
    return count;
  }

  size_t threads_;
  KeyReader reader_ = KeyReader::For(DType::kF32);
  int64_t classes_ = 0;
  int64_t boxes_ = 0;
  int64_t tasks_ = 0;
  int64_t most_ = 0;
  bool centred_ = false;
  ScratchLayout scratch_;
  ScratchSlot<Ranked> candidates_;
  ScratchSlot<double> edges_;
  ScratchSlot<Ranked> by_edge_;
  ScratchSlot<int64_t> list_of_;
  ScratchSlot<BoxList> lists_;
  ScratchSlot<double> kept_;
};

}  // namespace

constexpr Algorithm kSuppression = {.name = "simd.suppression",
                                    .operators = {"NonMaxSuppression"},
                                    .attributes = kReproducible,
                                    .applies = HasOnlyF32,
                                    .arrange = ArrangeDense,
                                    .create = Create<SuppressionKernel>};

}  // namespace tenon::simd
