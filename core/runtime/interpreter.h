// One Runner's state for a step that no kernel can run: control flow, sequences and optionals.
// Nothing is known of its outputs until it has run, so each such step ends a stretch.
#ifndef TENON_CORE_RUNTIME_INTERPRETER_H_
#define TENON_CORE_RUNTIME_INTERPRETER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/runtime/datum.h"
#include "core/runtime/program.h"
#include "core/runtime/run_scope.h"

namespace tenon {

class Interpreter {
 public:
  Interpreter(const Step& step, Threads threads) : step_(step), threads_(threads) {}
  virtual ~Interpreter() = default;

  // `inputs` has an entry for each of the node's, and at least for each of the definition's. No
  // output may borrow from them; it must last until the next call.
  absl::Status Run(std::span<const Datum> inputs, std::span<Datum> outputs, RunScope& scope);

 protected:
  virtual absl::Status Interpret(std::span<const Datum> inputs, std::span<Datum> outputs,
                                 RunScope& scope) = 0;

  const Step& step() const { return step_; }
  const Operator& op() const { return step_.node->op; }
  Threads threads() const { return threads_; }
  const ContextPtr& context() const { return step_.program->context; }

  // A dense copy.
  absl::StatusOr<Tensor> Own(const View& view) const;
  // Make something last until the next Run. The second copies a tensor first.
  Datum Hold(Tensor tensor);
  absl::StatusOr<Datum> HoldCopy(const Datum& datum);

 private:
  const Step& step_;
  Threads threads_;
  std::vector<Tensor> held_;
};

// Each is null unless the step is of its family.
std::unique_ptr<Interpreter> MakeControlFlowInterpreter(const Step& step, Threads threads);
std::unique_ptr<Interpreter> MakeSequenceInterpreter(const Step& step, Threads threads);

// Slicing and stacking need that.
absl::Status RequireWholeBytes(const Datum& datum);
// In these, `what` names the datum in the error.
absl::Status RequireTensor(const Datum& datum, std::string_view what);
absl::Status RequireSequence(const Datum& datum, std::string_view what);
absl::StatusOr<int64_t> ReadScalar(const Datum& datum, DTypeSet dtypes, std::string_view what);

// Counts a negative index from the end. It must then be in [0, last].
absl::StatusOr<int64_t> ResolveIndex(int64_t index, int64_t count, int64_t last,
                                     std::string_view what);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_INTERPRETER_H_
