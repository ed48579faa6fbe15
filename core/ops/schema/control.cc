#include "core/ops/schema/control.h"

namespace tenon {
namespace {

constexpr OperandSpec kSequence = {"input_sequence"};
constexpr OperandSpec kPosition = {"position", kIndices, kOptional};
constexpr OperandSpec kOutputs = {"outputs", kPlainDTypes, kVariadic};

constexpr OpDef kControlOps[] = {
    {.name = "If",
     .summary = "Runs one of two subgraphs.",
     .inputs = {{"cond", kBools}, {"captured", kPlainDTypes, kOptional | kVariadic}},
     .outputs = {kOutputs}},
    {.name = "Loop",
     .summary = "Runs a subgraph for a count of trips, or while a condition holds.",
     .inputs = {{"M", kIndices, kOptional},
                {"cond", kBools, kOptional},
                {"v_initial", kPlainDTypes, kOptional | kVariadic}},
     .outputs = {kOutputs}},
    {.name = "Scan",
     .summary = "Runs a subgraph on each slice of its inputs, carrying state.",
     .inputs = {{"initial_state_and_scan_inputs", kPlainDTypes, kVariadic}},
     .outputs = {kOutputs},
     .attributes = {{"num_scan_inputs", AttributeType::kInt, kRequired},
                    {"scan_input_axes", AttributeType::kInts},
                    {"scan_input_directions", AttributeType::kInts},
                    {"scan_output_axes", AttributeType::kInts},
                    {"scan_output_directions", AttributeType::kInts}}},
    {.name = "SequenceMap",
     .summary = "Runs a subgraph on each element of a sequence.",
     .inputs = {kSequence, {"additional_inputs", kPlainDTypes, kOptional | kVariadic}},
     .outputs = {kOutputs}},
    {.name = "SequenceEmpty",
     .summary = "An empty sequence.",
     .outputs = {{"output"}},
     .attributes = {{"dtype", AttributeType::kDType, "f32"}}},
    {.name = "SequenceConstruct",
     .summary = "A sequence of its inputs.",
     .inputs = {{"inputs", kPlainDTypes, kVariadic}},
     .outputs = {{"output_sequence"}}},
    {.name = "SequenceInsert",
     .summary = "Inserts a tensor into a sequence, by default at its end.",
     .inputs = {kSequence, {"tensor"}, kPosition},
     .outputs = {{"output_sequence"}}},
    {.name = "SequenceErase",
     .summary = "Removes a tensor from a sequence, by default the last.",
     .inputs = {kSequence, kPosition},
     .outputs = {{"output_sequence"}}},
    {.name = "SequenceAt",
     .summary = "One tensor of a sequence.",
     .inputs = {kSequence, {"position", kIndices}},
     .outputs = {{"tensor"}}},
    {.name = "SequenceLength",
     .summary = "The number of tensors in a sequence.",
     .inputs = {kSequence},
     .outputs = {{"length"}}},
    {.name = "SplitToSequence",
     .summary = "Splits a tensor along an axis into a sequence.",
     .inputs = {{"input"}, {"split", kIndices, kOptional}},
     .outputs = {{"output_sequence"}},
     .attributes = {{"axis", AttributeType::kInt, "0"}, {"keepdims", AttributeType::kInt, "1"}}},
    {.name = "ConcatFromSequence",
     .summary = "Joins a sequence's tensors along an axis, or stacks them along a new one.",
     .inputs = {kSequence},
     .outputs = {{"concat_result"}},
     .attributes = {{"axis", AttributeType::kInt, kRequired},
                    {"new_axis", AttributeType::kInt, "0"}}},
    {.name = "Optional",
     .summary = "Its input, or an absent value without one.",
     .inputs = {{"input", kPlainDTypes, kOptional}},
     .outputs = {{"output"}}},
    {.name = "OptionalHasElement",
     .summary = "Whether a value is present.",
     .inputs = {{"input", kPlainDTypes, kOptional}},
     .outputs = {{"output"}}},
    {.name = "OptionalGetElement",
     .summary = "Its input, which must be present.",
     .inputs = {{"input"}},
     .outputs = {{"output"}}},
};

}  // namespace

std::span<const OpDef> ControlOps() { return kControlOps; }

std::vector<std::string_view> BodyNames(std::string_view op_name) {
  if (op_name == "If") return {"then_branch", "else_branch"};
  if (op_name == "Loop" || op_name == "Scan" || op_name == "SequenceMap") return {"body"};
  if (op_name == "ai.onnx.preview.FlexAttention") return {"score_mod", "prob_mod"};
  return {};
}

}  // namespace tenon
