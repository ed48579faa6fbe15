#include "core/report/output_observer.h"

#include <vector>

namespace tenon::report {

absl::Status OutputObserver::Produced(const PlannedStep& step, const Frame& frame) {
  std::vector<NamedView> outputs;
  std::vector<Tensor> copies;
  for (const ValueId value : step.step().node->outputs) {
    const std::string& name = step.step().program->graph.values[value].name;
    View view = frame.ViewOf(value);
    if (name.empty() || !view.present()) continue;
    if (!view.IsDense()) {
      TENON_ASSIGN_OR_RETURN(copies.emplace_back(), Tensor::CopyOf(frame.allocator(), view));
      view = copies.back().view();
    }
    view.strides = Layout::Dense(view.dtype, view.shape).strides;
    outputs.push_back({name, view});
  }
  return see_(step.Report(), outputs);
}

}  // namespace tenon::report
