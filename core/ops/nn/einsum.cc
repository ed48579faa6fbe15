#include "core/ops/nn/einsum.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

constexpr std::string_view kEllipsis = "...";

// A letter's label is its code. The axes of an ellipsis, aligned at their ends, take the labels
// below kMaxRank, so that the order of labels is that of an implicit output.
constexpr int kLabelCount = 128;

struct LabelUse {
  int count = 0;
  int64_t length = 1;
};

using LabelUses = std::array<LabelUse, kLabelCount>;

absl::StatusOr<Dims> ReadLabels(std::string_view term, int ellipsis_rank) {
  Dims labels;
  const size_t ellipsis = term.find(kEllipsis);
  for (size_t i = 0; i < term.size(); ++i) {
    if (i == ellipsis) {
      for (int left = ellipsis_rank; left > 0; --left) labels.push_back(kMaxRank - left);
      i += kEllipsis.size() - 1;
    } else if (absl::ascii_isalpha(term[i])) {
      labels.push_back(term[i]);
    } else {
      return InvalidError("the term '", term, "' must hold only letters and at most one ellipsis");
    }
  }
  return labels;
}

absl::StatusOr<Dims> ReadInputLabels(std::string_view term, const Dims& shape, LabelUses& uses) {
  const int64_t spare = shape.size() - std::ranges::count_if(term, absl::ascii_isalpha);
  TENON_ASSIGN_OR_RETURN(const Dims labels,
                         ReadLabels(term, static_cast<int>(std::max<int64_t>(spare, 0))));
  if (labels.size() != shape.size()) {
    return InvalidError("the term '", term, "' does not fit the rank of shape ", shape);
  }
  for (int axis = 0; axis < shape.size(); ++axis) {
    LabelUse& use = uses[labels[axis]];
    const int64_t length = shape[axis];
    // A diagonal does not broadcast.
    const int64_t first = shape[std::ranges::find(labels, labels[axis]) - labels.begin()];
    if (length != first || (length != use.length && length != 1 && use.length != 1)) {
      return InvalidError("axis ", axis, " of the term '", term, "' must have length ",
                          length != first ? first : use.length, ", got shape ", shape);
    }
    use.count = std::min(use.count + 1, 2);
    if (length != 1) use.length = length;
  }
  return labels;
}

Dims ImplicitOutputLabels(const LabelUses& uses) {
  Dims labels;
  for (int label = 0; label < kLabelCount; ++label) {
    if (label < kMaxRank ? uses[label].count > 0 : uses[label].count == 1) labels.push_back(label);
  }
  return labels;
}

absl::StatusOr<Dims> ReadOutputLabels(std::string_view term, const LabelUses& uses) {
  int ellipsis_rank = 0;
  for (int label = 0; label < kMaxRank; ++label) ellipsis_rank += uses[label].count > 0 ? 1 : 0;
  TENON_ASSIGN_OR_RETURN(const Dims labels, ReadLabels(term, ellipsis_rank));
  for (const int64_t label : labels) {
    if (uses[label].count == 0 || std::ranges::count(labels, label) > 1) {
      return InvalidError("the output '", term, "' must hold distinct letters of the inputs");
    }
  }
  return labels;
}

absl::Status InferEinsum(Problem& problem) {
  std::string equation(problem.op->String("equation"));
  std::erase(equation, ' ');
  const std::vector<std::string_view> sides = absl::StrSplit(equation, absl::MaxSplits("->", 1));
  const std::vector<std::string_view> terms = absl::StrSplit(sides[0], ',');
  if (terms.size() != problem.inputs.size()) {
    return InvalidError("the equation '", equation, "' expects ", terms.size(), " inputs, got ",
                        problem.inputs.size());
  }
  LabelUses uses;
  EinsumParams params;
  for (size_t i = 0; i < terms.size(); ++i) {
    TENON_ASSIGN_OR_RETURN(params.input_loops.emplace_back(),
                           ReadInputLabels(terms[i], problem.inputs[i].shape, uses));
  }
  Dims kept = ImplicitOutputLabels(uses);
  if (sides.size() == 2) {
    TENON_ASSIGN_OR_RETURN(kept, ReadOutputLabels(sides[1], uses));
  }
  std::vector<int64_t> loops(kept.begin(), kept.end());
  int64_t addends = 1;
  for (int label = 0; label < kLabelCount; ++label) {
    if (uses[label].count == 0 || kept.contains(label)) continue;
    loops.push_back(label);
    addends = SaturatingMul(addends, uses[label].length);
  }
  if (addends > kMaxElements)
    return LimitError("each sum has more than the limit of ", kMaxElementsText, " terms");
  for (const int64_t label : loops) params.lengths.push_back(uses[label].length);
  for (Dims& labels : params.input_loops) {
    for (int64_t& label : labels) label = std::ranges::find(loops, label) - loops.begin();
  }
  problem.SetOutput(0, problem.inputs[0].dtype, Dims(std::span(params.lengths).first(kept.size())));
  SetParams(problem, std::move(params));
  return absl::OkStatus();
}

constexpr OpDef kEinsumOps[] = {
    {.name = "Einsum",
     .summary = "Sums of products, in Einstein's notation.",
     .inputs = {{"Inputs", kNumbers, kVariadic | kLikeFirst}},
     .outputs = {{"Output"}},
     .attributes = {{"equation", AttributeType::kString, kRequired}},
     .infer = InferEinsum,
     .traits = kSumsProducts},
};

}  // namespace

std::span<const OpDef> EinsumOps() { return kEinsumOps; }

}  // namespace tenon
