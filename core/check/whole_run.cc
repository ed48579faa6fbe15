#include "core/check/whole_run.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/check/output_distance.h"
#include "core/check/values.h"

namespace tenon {
namespace {

using Kind = Intervention::Kind;
using Outputs = std::vector<std::vector<Tensor>>;

// One jittered run is a single sample of how far an output can move.
constexpr double kJitterMargin = 4;

absl::StatusOr<Outputs> CopyOutputs(const Runner& runner) {
  Outputs outputs;
  for (size_t i = 0; i < runner.model().outputs().size(); ++i) {
    const Datum datum = runner.BodyOutput(i);
    std::vector<Tensor>& tensors = outputs.emplace_back();
    if (datum.sequence != nullptr) {
      tensors.assign(datum.sequence->elements.begin(), datum.sequence->elements.end());
    } else if (datum.view.present()) {
      TENON_ASSIGN_OR_RETURN(tensors.emplace_back(),
                             Tensor::CopyOf(runner.model().context()->allocator(), datum.view));
    }
  }
  return outputs;
}

class Judge {
 public:
  Judge(Runner& reference, std::span<const NamedView> inputs, const Draws& draws, Kind jitter)
      : reference_(reference),
        inputs_(inputs),
        draws_(draws),
        jitter_(jitter),
        plain_(Kind::kNone, draws) {}

  absl::StatusOr<WholeRunReport> Run(const Outputs& got) {
    TENON_ASSIGN_OR_RETURN(expected_, RunReference(inputs_, plain_));
    WholeRunReport report;
    TENON_RETURN_IF_ERROR(RunWithoutNonFinite(report));
    for (size_t i = 0; i < got.size(); ++i) {
      VerifiedOutput& output = report.outputs.emplace_back();
      output.name = reference_.model().outputs()[i].name;
      const OutputDistance distance = Distance(expected_[i], got[i]);
      output.error = distance.error;
      TENON_ASSIGN_OR_RETURN(output.limit, LimitFor(i, distance.error));
      TENON_RETURN_IF_ERROR(BlameNonFinite(i, output));
      if (output.passed() && output.error > output.limit) {
        output.failure = absl::StrFormat(
            "it is off from a whole naive run by %.3g of its largest value, over the limit of "
            "%.3g: %s",
            output.error, output.limit, distance.where);
      }
    }
    return report;
  }

 private:
  absl::StatusOr<Outputs> RunReference(std::span<const NamedView> inputs, Intervention& observer) {
    TENON_RETURN_IF_ERROR(Within("the naive run", reference_.Run(inputs, {}, &observer)));
    return CopyOutputs(reference_);
  }

  // With changed values a shape or an index may go wrong, and then the outputs are as far away as
  // can be: there are none.
  absl::StatusOr<Outputs> RunChanged(std::span<const NamedView> inputs, Kind kind) {
    Intervention observer(kind, draws_);
    absl::StatusOr<Outputs> outputs = RunReference(inputs, observer);
    return absl::IsInvalidArgument(outputs.status()) ? Outputs(expected_.size()) : outputs;
  }

  // If an output is the same with a finite number in its place, a NaN or an infinity did no harm.
  absl::Status RunWithoutNonFinite(WholeRunReport& report) {
    std::vector<NamedView> inputs(inputs_.begin(), inputs_.end());
    std::vector<Tensor> copies;
    for (NamedView& input : inputs) {
      if (AllFinite(input.view)) continue;
      TENON_ASSIGN_OR_RETURN(copies.emplace_back(),
                             Tensor::CopyOf(reference_.model().context()->allocator(), input.view));
      const bool nan = HoldsNaN({&copies.back(), 1});
      input.view = copies.back().view();
      MakeFinite(input.view);
      if (report.non_finite_input) continue;
      report.non_finite_input = input.name;
      origins_.push_back(
          {"", absl::StrCat(nan ? "a NaN" : "an infinity", " in input '", input.name, "'")});
    }
    for (const auto& origin : {plain_.first_infinity(), plain_.first_nan()}) {
      if (origin) origins_.push_back(*origin);
    }
    if (origins_.empty()) return absl::OkStatus();
    TENON_ASSIGN_OR_RETURN(all_finite_, RunChanged(inputs, Kind::kMakeFinite));
    return absl::OkStatus();
  }

  // Rounding to codes, ArgMax and the like turn a last place into a leap. So before an output
  // fails, the reference shows how far it moves under errors that are no fault.
  absl::StatusOr<double> LimitFor(size_t output, double error) {
    const double tolerance = OutputTolerance(expected_[output]);
    if (error <= tolerance) return tolerance;
    if (jittered_.empty()) {
      TENON_ASSIGN_OR_RETURN(jittered_, RunChanged(inputs_, jitter_));
    }
    return tolerance + kJitterMargin * Distance(expected_[output], jittered_[output]).error;
  }

  absl::Status BlameNonFinite(size_t index, VerifiedOutput& output) {
    const std::vector<Tensor>& expected = expected_[index];
    const auto is_finite = [](const Tensor& tensor) { return AllFinite(tensor.view()); };
    if (HoldsNaN(expected)) {
      output.failure = "it holds a NaN";
    } else if (!origins_.empty()) {
      const OutputDistance change = Distance(all_finite_[index], expected);
      if (change.error <= OutputTolerance(expected)) return absl::OkStatus();
      output.failure = std::ranges::all_of(expected, is_finite)
                           ? absl::StrCat("a NaN or an overflow changes it: ", change.where,
                                          " with finite numbers in their place")
                           : "it holds an infinity";
    }
    for (size_t i = 0; i < origins_.size() && !output.passed(); ++i) {
      absl::StrAppend(&output.failure, i == 0 ? "; the run met " : ", and ", origins_[i].text);
      if (i == 0) output.culprit = origins_[i].node;
    }
    return absl::OkStatus();
  }

  Runner& reference_;
  std::span<const NamedView> inputs_;
  const Draws& draws_;
  Kind jitter_;
  Intervention plain_;
  std::vector<Intervention::Origin> origins_;
  Outputs expected_;
  Outputs all_finite_;  // If there are origins.
  Outputs jittered_;    // Made on first need.
};

}  // namespace

absl::StatusOr<WholeRunReport> VerifyWholeRun(const Runner& runner,
                                              std::span<const NamedView> inputs,
                                              const Draws& draws) {
  TENON_ASSIGN_OR_RETURN(const Outputs got, CopyOutputs(runner));
  TENON_ASSIGN_OR_RETURN(ModelPtr model, runner.model().CreateReference());
  TENON_ASSIGN_OR_RETURN(const std::unique_ptr<Runner> reference,
                         Runner::Create(std::move(model), {.threads = runner.threads().count()}));
  const bool lowered = runner.model().policy().precision == Precision::kBf16;
  return Judge(*reference, inputs, draws, lowered ? Kind::kJitterAsBf16 : Kind::kJitter).Run(got);
}

}  // namespace tenon
