#include "tenon/report.h"

#include <algorithm>
#include <string>
#include <vector>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/structs.h"
#include "capi/internal/views.h"
#include "core/report/dump.h"
#include "core/report/graphviz.h"
#include "core/report/output_observer.h"
#include "core/report/profile.h"

namespace tenon::capi {
namespace {

tenon_status CallWriting(char** text, absl::FunctionRef<absl::StatusOr<std::string>()> write) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(text);
    *text = nullptr;
    TENON_ASSIGN_OR_RETURN(const std::string written, write());
    *text = new char[written.size() + 1];
    std::copy_n(written.c_str(), written.size() + 1, *text);
    return absl::OkStatus();
  });
}

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): the text is the caller's to give up.
extern "C" TENON_API void tenon_text_release(char* text) { delete[] text; }

extern "C" TENON_API tenon_status tenon_model_graphviz(const tenon_model* model, char** text) {
  return CallWriting(text, [&]() -> absl::StatusOr<std::string> {
    TENON_REQUIRE(model);
    return report::Graphviz(*model->model);
  });
}

extern "C" TENON_API tenon_status tenon_runner_profile(const tenon_runner* runner,
                                                       tenon_profile_format format, char** text) {
  return CallWriting(text, [&]() -> absl::StatusOr<std::string> {
    TENON_REQUIRE(runner);
    if (format == TENON_PROFILE_TABLE) return report::ProfileTable(*runner->runner);
    if (format == TENON_PROFILE_TRACE) return report::ProfileTrace(*runner->runner);
    return InvalidError("there is no profile format ", format);
  });
}

extern "C" TENON_API tenon_status tenon_runner_run_observed(tenon_runner* runner,
                                                            const tenon_named_view* inputs,
                                                            size_t input_count,
                                                            tenon_step_callback callback,
                                                            void* user_data) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(BeginRun(runner, inputs, input_count));
    TENON_REQUIRE(callback);
    const auto see = [&](const StepReport& step, std::span<const NamedView> made) -> absl::Status {
      tenon_step_info info = TENON_INIT(tenon_step_info);
      TENON_RETURN_IF_ERROR(WriteStep(step, &info));
      std::vector<tenon_named_view> outputs;
      for (const NamedView& one : made) outputs.push_back({CString(one.name), WriteView(one.view)});
      if (callback(user_data, &info, outputs.data(), outputs.size()) == 0) return absl::OkStatus();
      return CancelledError("the callback stopped the run");
    };
    report::OutputObserver observer(see);
    return runner->runner->Run(runner->inputs, {}, &observer);
  });
}

extern "C" TENON_API tenon_status tenon_runner_dump(tenon_runner* runner,
                                                    const tenon_named_view* inputs,
                                                    size_t input_count, const char* folder) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(BeginRun(runner, inputs, input_count));
    TENON_REQUIRE(folder);
    return report::RunAndDump(*runner->runner, runner->inputs, folder);
  });
}

}  // namespace tenon::capi
