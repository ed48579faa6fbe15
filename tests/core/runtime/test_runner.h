// A Runner over a TestGraph, with inputs and outputs by position.
#ifndef TENON_TESTS_CORE_RUNTIME_TEST_RUNNER_H_
#define TENON_TESTS_CORE_RUNTIME_TEST_RUNNER_H_

#include <memory>
#include <string>
#include <vector>

#include "core/runtime/runner.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {

class TestRunner {
 public:
  explicit TestRunner(const Graph& graph, const ModelOptions& options = {},
                      const ContextPtr& context = Must(Context::Create({.threads = 2})))
      : TestRunner(Must(Model::Create(context, graph, options))) {}
  explicit TestRunner(const ModelPtr& model) : runner_(Must(Runner::Create(model))) {}

  Runner* operator->() const { return runner_.get(); }

  std::vector<NamedView> Named(const std::vector<Tensor>& inputs) const {
    std::vector<NamedView> named;
    for (const Tensor& input : inputs) {
      named.push_back({runner_->model().inputs()[named.size()].name, input.view()});
    }
    return named;
  }

  absl::Status TryRun(const std::vector<Tensor>& inputs) const {
    return runner_->Run(Named(inputs));
  }

  // Gives the first output's values.
  Doubles Run(const std::vector<Tensor>& inputs) const {
    Must(TryRun(inputs));
    return ToDoubles(Output());
  }

  View Output(size_t index = 0) const {
    return Must(runner_->Output(runner_->model().outputs()[index].name));
  }

  // Such as "Shape:shape Reshape:view Add:naive".
  std::string Steps() const {
    std::string text;
    for (size_t i = 0; i < runner_->step_count(); ++i) {
      const StepReport step = runner_->Report(i);
      absl::StrAppend(&text, i == 0 ? "" : " ", step.op, ":", step.algorithm);
    }
    return text;
  }

 private:
  std::unique_ptr<Runner> runner_;
};

// The reference interpreter.
inline ModelOptions Plain() {
  return {.policy = Policy{.backend = Backend::kNaive}, .passes = false};
}

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_RUNTIME_TEST_RUNNER_H_
