#include "core/runtime/state_pairs.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/runtime/ports.h"

namespace tenon {
namespace {

// What an input and its output have before and after the part that they share.
struct Convention {
  const char* input_prefix;
  const char* output_prefix;
  const char* input_suffix = "";
  const char* output_suffix = "";
};

// The surest first.
constexpr Convention kConventions[] = {
    {"past_key_values", "present"},
    {"past", "present"},
    {"", "present_"},
    {"", "new_"},
    {"", "next_"},
    {"", "out_"},
    {"in_", "out_"},
    {"", "", "_in", "_out"},
    {"", "", "", "_out"},
    {"", "", "", "N"},
    {"", "", "", "n"},
    {"", "", "0", "n"},
};

std::vector<StatePair> ByConvention(std::span<const Port> inputs, std::span<const Port> outputs) {
  std::unordered_map<std::string_view, size_t> unpaired;
  for (size_t i = 0; i < outputs.size(); ++i) unpaired.emplace(outputs[i].name, i);
  std::vector<StatePair> pairs;
  std::vector<bool> is_paired(inputs.size());
  for (const Convention& convention : kConventions) {
    for (size_t input = 0; input < inputs.size(); ++input) {
      std::string_view stem = inputs[input].name;
      if (is_paired[input] || !absl::ConsumePrefix(&stem, convention.input_prefix) ||
          !absl::ConsumeSuffix(&stem, convention.input_suffix))
        continue;
      const auto output =
          unpaired.extract(absl::StrCat(convention.output_prefix, stem, convention.output_suffix));
      if (output.empty()) continue;
      pairs.push_back({input, output.mapped()});
      is_paired[input] = true;
    }
  }
  return pairs;
}

absl::Status CheckPair(const Port& input, const Port& output) {
  if (input.kind != Port::Kind::kTensor || !kPlainDTypes.contains(input.dtype) ||
      output.kind == Port::Kind::kSequence)
    return UnsupportedError("state must be a tensor of a declared, plain dtype; '", input.name,
                            "' is not");
  if (output.dtype == DType::kUndefined || output.dtype == input.dtype) return absl::OkStatus();
  return InvalidError("output '", output.name, "' is ", output.dtype, ", but input '", input.name,
                      "' is ", input.dtype);
}

}  // namespace

std::vector<StatePair> VariablePairs(const Model& model) {
  std::vector<StatePair> pairs(model.variable_count());
  for (size_t i = 0; i < pairs.size(); ++i)
    pairs[i] = {model.visible_inputs().size() + i, model.visible_outputs().size() + i};
  return pairs;
}

absl::StatusOr<std::vector<StatePair>> FindStatePairs(const Model& model,
                                                      std::span<const StateNames> given) {
  const Graph& graph = model.program().graph;
  const std::vector<StatePair> variables = VariablePairs(model);
  std::vector<StatePair> pairs;
  if (given.empty()) pairs = ByConvention(model.visible_inputs(), model.visible_outputs());
  pairs.insert(pairs.end(), variables.begin(), variables.end());
  for (const StateNames& names : given) {
    TENON_ASSIGN_OR_RETURN(const size_t input, FindInput(graph, names.input));
    TENON_ASSIGN_OR_RETURN(const size_t output, FindPort(graph.outputs, "output", names.output));
    if (std::ranges::count(pairs, input, &StatePair::input) != 0 ||
        std::ranges::count(pairs, output, &StatePair::output) != 0)
      return InvalidError("'", names.input, "' or '", names.output, "' is in two pairs");
    pairs.push_back({input, output});
  }
  if (pairs.empty()) {
    return NotFoundError(
        "no output is named as the next state of an input, as 'present.0.key' is of "
        "'past_key_values.0.key'; give the pairs");
  }
  for (const StatePair& pair : pairs)
    TENON_RETURN_IF_ERROR(CheckPair(graph.inputs[pair.input], graph.outputs[pair.output]));
  return pairs;
}

}  // namespace tenon
