// ConnectedComponents and FindContours from a mask's runs, so that the work follows the length of
// the borders rather than the area.
#include "core/ops/image/components.h"

#include <algorithm>
#include <numeric>

#include "core/base/interrupt.h"
#include "core/kernels/function_kernel.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/mask_rows.h"
#include "core/kernels/simd/image/plane_stack.h"
#include "core/kernels/simd/image/runs.h"
#include "core/ops/image/contour_writer.h"

namespace tenon::simd {
namespace {

ImageLayout LayoutOf(const Problem& problem, const Layout& image) {
  return ImageLayout::Of(image, problem.params<ComponentParams>().format);
}

void Arrange(Problem& problem) {
  for (Layout& input : problem.inputs) {
    if (input.present() && LayoutOf(problem, input).width > 1 &&
        LayoutOf(problem, input).column_stride != 1)
      input = Layout::Dense(input.dtype, input.shape);
  }
}

ByteCount WorkspaceBytes(const Problem& problem) {
  return Runs::WorkspaceBytes(LayoutOf(problem, problem.inputs[0]));
}

void AddRun(double* row, double y, double begin, double end) {
  row[kLeftEdge] = std::min(row[kLeftEdge], begin);
  row[kRightEdge] = std::max(row[kRightEdge], end);
  row[kBottomEdge] = y + 1;
  row[kArea] += end - begin;
  row[kCentroidX] += (end - begin) * (begin + end) / 2;
  row[kCentroidY] += (end - begin) * (y + 0.5);
}

// Each set run's parent becomes its component's place in the table. Gives the number of those.
int32_t Measure(const KernelArgs& args, const Runs& runs, int64_t height) {
  const View& values = args.inputs[1];
  const int64_t values_pitch = values.present() ? LayoutOf(args.problem, values).row_stride : 0;
  const int64_t columns = args.outputs[0].shape[1];
  auto* const table = args.outputs[0].as<double>();
  InterruptPoller poller;
  int32_t count = 0;
  for (int64_t y = 0; y < height; ++y) {
    for (int32_t run = runs.First(y) + 1; run < runs.First(y + 1) - 1; run += 2) {
      const int32_t begin = runs.Begin(run);
      const int32_t end = runs.End(run);
      if (poller.Interrupted(end - begin)) return 0;
      const bool is_first = runs.Parent(run) == run;
      runs.Parent(run) = is_first ? count++ : runs.Parent(runs.Parent(run));
      double* row = table + runs.Parent(run) * columns;
      if (is_first) {
        std::fill_n(row, columns, 0);
        row[kLeftEdge] = begin;
        row[kTopEdge] = static_cast<double>(y);
      }
      AddRun(row, static_cast<double>(y), begin, end);
      if (!values.present()) continue;
      const float* line = values.as<float>() + y * values_pitch;
      row[kMeanValue] = std::accumulate(line + begin, line + end, row[kMeanValue]);
    }
  }
  for (double* row = table; row < table + count * columns && !poller.Interrupted();
       row += columns) {
    for (int64_t i = kCentroidX; i < columns; ++i) row[i] /= row[kArea];
  }
  return count;
}

void WriteLabels(const KernelArgs& args, const Runs& runs, const ImageLayout& image) {
  args.threads.ParallelRanges(
      image.height, RowGrain(image.width), [&](int64_t begin, int64_t end, int /*thread*/) {
        for (int64_t y = begin; y < end; ++y) {
          int32_t* row = args.outputs[1].as<int32_t>() + y * image.width;
          std::fill_n(row, image.width, 0);
          for (int32_t run = runs.First(y) + 1; run < runs.First(y + 1) - 1; run += 2)
            MaskRows::Get().fill(row + runs.Begin(run), runs.End(run) - runs.Begin(run),
                                 runs.Parent(run) + 1);
        }
      });
}

absl::Status RunComponents(const KernelArgs& args) {
  const ImageLayout image = LayoutOf(args.problem, args.inputs[0]);
  Runs runs(args.inputs[0].as<uint8_t>(), image, args.workspace);
  runs.JoinSet(args.problem.params<ComponentParams>().joins_corners);
  TENON_RETURN_IF_ERROR(CheckInterrupt());
  args.outputs[0].shape[0] = Measure(args, runs, image.height);
  if (args.outputs.size() > 1) WriteLabels(args, runs, image);
  return absl::OkStatus();
}

absl::Status RunContours(const KernelArgs& args) {
  const ImageLayout image = LayoutOf(args.problem, args.inputs[0]);
  const bool needs_holes = args.problem.op->Choice<ContourSet>("which") != ContourSet::kComponents;
  Runs runs(args.inputs[0].as<uint8_t>(), image, args.workspace);
  runs.JoinSet(true);
  if (needs_holes) runs.JoinClear();
  TENON_RETURN_IF_ERROR(CheckInterrupt());
  ContourWriter writer(args.problem, args.inputs[0], args.outputs);
  InterruptPoller poller;
  for (int64_t y = 0; y < image.height && !poller.Interrupted(image.width); ++y) {
    for (int32_t run = runs.First(y) + 1; run < runs.First(y + 1) - 1; ++run) {
      if (runs.Parent(run) != run) continue;
      if (run % 2 == 1) {
        writer.AddComponent(runs.Begin(run), y, runs.Root(run - 1) == 0);
      } else {
        writer.AddHole(runs.Begin(run), y);
      }
    }
  }
  writer.Finish();
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kComponents = {.name = "simd.components",
                                   .operators = {"ConnectedComponents"},
                                   .attributes = kReproducible,
                                   .arrange = Arrange,
                                   .create = WithScratch<WorkspaceBytes, RunComponents>};

constexpr Algorithm kContours = {.name = "simd.contours",
                                 .operators = {"FindContours"},
                                 .attributes = kReproducible,
                                 .arrange = Arrange,
                                 .create = WithScratch<WorkspaceBytes, RunContours>};

}  // namespace tenon::simd
