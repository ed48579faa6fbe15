#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "core/formats/reader.h"
#include "core/report/graphviz.h"
#include "core/runtime/runner.h"
#include "core/tensor/element.h"
#include "tests/fuzz/targets.h"

namespace tenon::test {
namespace {

absl::Status PlanAndRun(Runner& runner, int64_t free_length) {
  for (const Port& port : runner.model().visible_inputs()) {
    if (port.kind != Port::Kind::kTensor) continue;
    Dims shape = port.shape.value_or(Dims{Port::kFree});
    std::ranges::replace(shape, Port::kFree, free_length);
    TENON_ASSIGN_OR_RETURN(const View input, runner.OwnInput(port.name, shape));
    if (kPlainDTypes.contains(input.dtype)) {
      const auto store = StorerFor<int64_t>(input.dtype);
      for (int64_t i = 0; i < input.count(); ++i) store(input.data, i, (i + free_length) % 3);
    }
  }
  TENON_RETURN_IF_ERROR(runner.PlanMemory({}).status());
  runner.SetDeadline(std::chrono::steady_clock::now() + std::chrono::milliseconds(100));
  return runner.Run({});
}

}  // namespace

absl::Status FuzzModel(std::string_view bytes) {
  // The length picks the options, which leaves the input a plain file.
  constexpr Backend kBackends[] = {Backend::kAuto, Backend::kAuto, Backend::kXnnpack,
                                   Backend::kNaive};
  const Backend backend = kBackends[bytes.size() % 4];
  return InSmallContext(backend, [&](const ContextPtr& context) -> absl::Status {
    TENON_ASSIGN_OR_RETURN(Graph graph, ReadModelBytes(bytes, context->allocator()));
    TENON_ASSIGN_OR_RETURN(
        const ModelPtr model,
        Model::Create(context, std::move(graph), {.passes = backend != Backend::kNaive}));
    Require(!report::Graphviz(*model).empty(), "there is no drawing");
    TENON_ASSIGN_OR_RETURN(const auto runner, Runner::Create(model));
    absl::Status status;
    for (const int64_t free_length : {2, 0, 1}) {
      const absl::Status run = PlanAndRun(*runner, free_length);
      Require(!absl::IsInternal(run), run.message());
      status.Update(run);
    }
    return status;
  });
}

}  // namespace tenon::test
