#include "tenon/state.h"

#include <algorithm>
#include <cstdint>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/views.h"

namespace tenon::capi {
namespace {

absl::StatusOr<CarriedState*> StateOf(const tenon_runner* runner) {
  TENON_REQUIRE(runner);
  if (CarriedState* state = runner->runner->state()) return state;
  return InvalidError("the Runner keeps no state");
}

int64_t Saturated(size_t count) {
  return static_cast<int64_t>(std::min<uint64_t>(count, INT64_MAX));
}

}  // namespace

extern "C" TENON_API tenon_status tenon_runner_keep_state(tenon_runner* runner,
                                                          const tenon_state_options* options) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    TENON_ASSIGN_OR_RETURN(const tenon_state_options read, ReadSized(options));
    TENON_ASSIGN_OR_RETURN(const auto pairs, Array("pairs", read.pairs, read.pair_count));
    StateOptions ours = {.capacity = Saturated(read.capacity)};
    for (const tenon_state_pair& pair : pairs) {
      TENON_REQUIRE(pair.input);
      TENON_REQUIRE(pair.output);
      ours.pairs.push_back({pair.input, pair.output});
    }
    return runner->runner->KeepState(ours);
  });
}

extern "C" TENON_API tenon_status tenon_runner_reset_state(tenon_runner* runner) {
  return Call([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(CarriedState* const state, StateOf(runner));
    state->Reset();
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_runner_truncate_state(tenon_runner* runner, size_t length) {
  return Call([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(CarriedState* const state, StateOf(runner));
    return state->Truncate(Saturated(length));
  });
}

extern "C" TENON_API tenon_status tenon_runner_describe_state(const tenon_runner* runner,
                                                              tenon_state_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    const CarriedState* state = runner->runner->state();
    if (state == nullptr) return WriteSized<tenon_state_info>({}, info);
    return WriteSized<tenon_state_info>({.pair_count = state->routes().routes.size(),
                                         .length = static_cast<size_t>(state->length()),
                                         .capacity = static_cast<size_t>(state->capacity())},
                                        info);
  });
}

extern "C" TENON_API tenon_status tenon_runner_state_pair(const tenon_runner* runner, size_t index,
                                                          tenon_state_pair* pair) {
  return Call([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(const CarriedState* state, StateOf(runner));
    TENON_REQUIRE(pair);
    TENON_RETURN_IF_ERROR(CheckIndex("pair", index, state->routes().routes.size()));
    const StateRoute& route = state->routes().routes[index];
    const Model& model = runner->runner->model();
    *pair = {model.inputs()[route.input].name.c_str(), model.outputs()[route.output].name.c_str()};
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_runner_get_state(const tenon_runner* runner,
                                                         const char* name, tenon_view* view) {
  return Call([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(const CarriedState* state, StateOf(runner));
    TENON_REQUIRE(name);
    TENON_REQUIRE(view);
    TENON_ASSIGN_OR_RETURN(const View held, state->Get(name));
    *view = WriteView(held);
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_runner_set_state(tenon_runner* runner, const char* name,
                                                         const tenon_view* view) {
  return Call([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(CarriedState* const state, StateOf(runner));
    TENON_REQUIRE(name);
    TENON_ASSIGN_OR_RETURN(const View value, ReadPresentView(view));
    return state->Set(name, value);
  });
}

}  // namespace tenon::capi
