// What stands behind each opaque handle. Each shares ownership of what it needs, which is why
// handles can be released in any order.
#ifndef TENON_CAPI_INTERNAL_HANDLES_H_
#define TENON_CAPI_INTERNAL_HANDLES_H_

#include <atomic>
#include <memory>
#include <vector>

#include "core/formats/common/metadata.h"
#include "core/graph/ir/builder.h"
#include "core/runtime/composite_op.h"
#include "core/runtime/runner.h"
#include "core/select/single_op.h"
#include "tenon/tenon.h"

// NOLINTBEGIN(readability-identifier-naming): the C headers name them.
struct tenon_context {
  tenon::ContextPtr context;
};

struct tenon_tensor {
  tenon::Tensor tensor;
};

struct tenon_value {
  tenon::Tensor tensor;
  tenon::SequencePtr sequence;
};

struct tenon_op {
  std::unique_ptr<tenon::SingleOp> op;
  // Of the current call; kept so that a run allocates nothing.
  std::vector<tenon::View> inputs;
  std::vector<tenon::View> outputs;
  std::vector<tenon::StepReport> algorithms;
  tenon::CompositeOp composite;
};

struct tenon_graph {
  tenon::ContextPtr context;
  tenon::GraphBuilder builder;
  tenon::Metadata metadata;
  tenon::Reservation memory;  // For what came from a file.
};

struct tenon_model {
  tenon::ModelPtr model;
  tenon::Metadata metadata;
};

struct tenon_runner {
  std::unique_ptr<tenon::Runner> runner;
  std::vector<tenon::NamedView> inputs;
  std::vector<tenon::NamedView> outputs;
};

struct tenon_canceller {
  std::shared_ptr<std::atomic<bool>> raised;
};
// NOLINTEND(readability-identifier-naming)

namespace tenon::capi {

inline absl::StatusOr<ContextPtr> ContextOf(const tenon_context* handle) {
  return handle != nullptr ? handle->context : Context::Default();
}

}  // namespace tenon::capi

#endif  // TENON_CAPI_INTERNAL_HANDLES_H_
