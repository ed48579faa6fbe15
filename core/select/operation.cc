#include "core/select/operation.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "core/select/supervised.h"

namespace tenon {
namespace {

bool IsNaive(const Algorithm& algorithm) { return (algorithm.attributes & kNaive) != 0; }

std::string ListWithAttributes(std::span<const Candidate> candidates) {
  return absl::StrJoin(candidates, ", ", [](std::string* out, const Candidate& candidate) {
    absl::StrAppend(out, candidate.algorithm->name, " (",
                    AttributesText(candidate.algorithm->attributes), ")");
  });
}

absl::Status CheckOutput(const OpDef& def, const Layout& resolved, const View& given) {
  const bool fits =
      def.Is(kAnyOutputShape) ? given.count() == resolved.count() : given.shape == resolved.shape;
  if (given.dtype != resolved.dtype || !fits) {
    return InvalidError("expected ", resolved.dtype, resolved.shape, ", got ", given.dtype,
                        given.shape);
  }
  if (def.Is(kDataDependentShape) && !given.IsDense()) {
    return InvalidError("it must be dense, as its shape depends on the data; got ", given.layout());
  }
  return given.CheckPacking();
}

}  // namespace

absl::Status Operation::Resolve(std::span<const View> inputs, size_t output_count) {
  return Supervised(op_->context().allocator(),
                    [&] { return problem_.Resolve(op_->op(), inputs, output_count); });
}

absl::Status Operation::SetOutputs(std::span<const View> outputs) {
  const OpDef& def = op_->op().def();
  outputs_.assign(outputs.begin(), outputs.end());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].present()) continue;
    const absl::Status status = CheckOutput(def, problem_.outputs[i], outputs[i]);
    if (!status.ok()) return Within(absl::StrCat("output '", def.output(i).name, "'"), status);
    problem_.outputs[i] = outputs[i];
  }
  return absl::OkStatus();
}

std::string Operation::DescribeProblem() const {
  std::vector<std::string> inputs;
  for (size_t i = 0; i < problem_.inputs.size(); ++i) {
    inputs.push_back(
        absl::StrCat(op_->constant(i).present() ? "constant " : "", problem_.inputs[i].layout()));
  }
  while (!inputs.empty() && !problem_.inputs[inputs.size() - 1].present()) inputs.pop_back();
  return absl::StrJoin(inputs, ", ");
}

std::string Operation::CacheKey() const {
  const auto print = [](std::string* out, const Layout& layout) { out->append(layout.ToString()); };
  return absl::StrCat(threads_.count(), "\t", absl::CEscape(op_->op().ToString()),
                      op_->policy().Restrictions(), "\t", DescribeProblem(), " -> ",
                      absl::StrJoin(problem_.outputs, ", ", print));
}

void Operation::ListAll(std::vector<Candidate>& candidates) const {
  candidates.clear();
  for (const Algorithm* algorithm : AlgorithmsFor(op_->op().def())) {
    if (!op_->policy().AllowsPrecisionOf(*algorithm)) continue;
    if (const auto candidate = op_->Fit(*algorithm, problem_)) candidates.push_back(*candidate);
  }
  // What would not pay comes just before the last resort.
  if (!op_->has_unlikely_algorithm()) return;
  auto likely_end = candidates.begin();
  for (auto each = likely_end; candidates.end() - each > 1; ++each) {
    if (op_->Pays(*each->algorithm)) std::rotate(likely_end++, each, each + 1);
  }
}

absl::Status Operation::FindCandidates(std::vector<Candidate>& candidates) const {
  const Policy& policy = op_->policy();
  ListAll(candidates);
  const auto forced = std::ranges::find(candidates, policy.algorithm,
                                        [](Candidate each) { return each.algorithm->name; });
  if (forced != candidates.end()) {
    candidates = {*forced};
  } else if (!policy.algorithm.empty() && !policy.force_only_where_it_applies) {
    return UnsupportedError("the algorithm ", policy.algorithm, " does not apply to ",
                            DescribeProblem(), "; these do: ", ListWithAttributes(candidates));
  } else {
    std::erase_if(candidates,
                  [&](Candidate each) { return !policy.AllowsBackendOf(*each.algorithm); });
  }
  if (candidates.empty()) return UnsupportedError("no algorithm applies to ", DescribeProblem());

  const auto unfit = [&](Candidate each) { return !policy.AllowsAttributesOf(*each.algorithm); };
  if (std::ranges::all_of(candidates, unfit)) {
    const auto text = [](AlgorithmAttributes bits) {
      return bits == 0 ? "none" : AttributesText(bits);
    };
    return UnsupportedError("no algorithm has the requested attributes (required: ",
                            text(policy.Required()), "; forbidden: ", text(policy.Forbidden()),
                            "); the candidates are ", ListWithAttributes(candidates));
  }
  std::erase_if(candidates, unfit);
  return absl::OkStatus();
}

absl::Status Operation::Select(std::span<const View> outputs) {
  TENON_RETURN_IF_ERROR(SetOutputs(outputs));
  TENON_RETURN_IF_ERROR(FindCandidates(candidates_));

  const Policy& policy = op_->policy();
  const TuningCache& cache = op_->context().tuning_cache();
  if (!policy.reproducible && candidates_.size() > 1 && cache.revision() != 0) {
    const auto winner = std::ranges::find(candidates_, cache.Find(CacheKey()).value_or(""),
                                          [](Candidate each) { return each.algorithm->name; });
    if (winner != candidates_.end()) std::rotate(candidates_.begin(), winner, winner + 1);
  }

  // A workspace grows with batch and threads, so the limit must not decide among algorithms here.
  if (policy.reproducible) candidates_.resize(1);

  size_t least = SIZE_MAX;
  std::string_view frugal;
  for (const Candidate candidate : candidates_) {
    if (launch_ == nullptr || launch_->candidate() != candidate) {
      launch_ = std::make_unique<Launch>(op_, candidate, threads_);
    }
    if (absl::Status status = launch_->Prepare(problem_, outputs_); !status.ok()) {
      launch_.reset();  // A kernel that failed may be in any state.
      return status;
    }
    if (launch_->workspace_bytes() <= policy.workspace_limit.value_or(SIZE_MAX)) {
      return absl::OkStatus();
    }
    if (launch_->workspace_bytes() < least) {
      least = launch_->workspace_bytes();
      frugal = candidate.algorithm->name;
    }
  }
  return LimitError("the workspace limit of ", policy.workspace_limit.value_or(0),
                    " bytes is too small; the least that would do is ", least, " bytes, for ",
                    frugal);
}

absl::StatusOr<std::vector<std::unique_ptr<Launch>>> Operation::Prepared(
    std::span<const Candidate> candidates) const {
  std::vector<std::unique_ptr<Launch>> launches;
  for (const Candidate candidate : candidates) {
    launches.push_back(std::make_unique<Launch>(op_, candidate, threads_));
    TENON_RETURN_IF_ERROR(launches.back()->Prepare(problem_, outputs_));
  }
  return launches;
}

absl::StatusOr<std::vector<std::unique_ptr<Launch>>> Operation::Applicable() const {
  std::vector<Candidate> candidates;
  ListAll(candidates);
  return Prepared(candidates);
}

absl::StatusOr<std::vector<std::unique_ptr<Launch>>> Operation::Contenders() const {
  std::vector<Candidate> candidates;
  TENON_RETURN_IF_ERROR(FindCandidates(candidates));
  std::erase_if(candidates, [](Candidate each) { return IsNaive(*each.algorithm); });
  if (candidates.size() < 2) candidates.clear();
  TENON_ASSIGN_OR_RETURN(std::vector<std::unique_ptr<Launch>> launches, Prepared(candidates));
  std::erase_if(launches, [&](const std::unique_ptr<Launch>& launch) {
    return launch->workspace_bytes() > op_->policy().workspace_limit.value_or(SIZE_MAX);
  });
  if (launches.size() < 2) launches.clear();
  return launches;
}

absl::Status CheckHasDestination(const Problem& problem) {
  const std::optional<size_t> input = DestinationInput(problem.op->def());
  if (!problem.updates_output || !input || problem.inputs[*input].present())
    return absl::OkStatus();
  return InvalidError("it updates a destination, so it needs the input '",
                      problem.op->def().input(*input).name, "'");
}

}  // namespace tenon
