#include "core/formats/tflite/emitter.h"

#include <utility>

#include "core/graph/ir/footprint.h"
#include "core/ops/catalog.h"

namespace tenon::tflite {
namespace {

struct ToAttribute {
  AttributeValue operator()(int64_t value) const { return value; }
  AttributeValue operator()(float value) const { return value; }
  AttributeValue operator()(const char* value) const { return std::string(value); }
  AttributeValue operator()(std::span<const int64_t> values) const {
    return std::vector(values.begin(), values.end());
  }
};

}  // namespace

void Invalid(std::string_view message) { throw Stopped(InvalidError(message)); }

void Unsupported(std::string_view what) {
  throw Stopped(UnsupportedError(what, " is not supported"));
}

ValueId Emitter::NewValue(Tensor constant) {
  const auto id = static_cast<ValueId>(graph_->values.size());
  reading_->source.CountMessages(1 + name_.size() / Source::kMessageBytes);
  graph_->values.push_back({absl::StrCat(name_, "#", id), std::move(constant)});
  return id;
}

void Emitter::Append(Node node) {
  if (++reading_->nodes > kMaxNodes)
    throw PastLimit(absl::StrCat("has more than the limit of ", kMaxNodes, " nodes"));
  node.name = name_;
  reading_->source.budget().Spend(Footprint(node));
  graph_->nodes.push_back(std::move(node));
}

std::vector<ValueId> Emitter::EmitMany(size_t outputs, std::string_view op, ListOf<ValueId> inputs,
                                       ListOf<Setting> settings) {
  std::vector<Attribute> attributes;
  for (const Setting& setting : settings)
    attributes.push_back({setting.name, std::visit(ToAttribute(), setting.value)});
  Node node = {.op = OrStop(MakeOperator(op, attributes)),
               .inputs = {inputs.begin(), inputs.end()}};
  while (!node.inputs.empty() && node.inputs.back() == kNoValue) node.inputs.pop_back();
  OrStop(node.op.CheckCounts(node.inputs.size(), outputs));
  for (size_t i = 0; i < outputs; ++i) node.outputs.push_back(NewValue());
  Append(std::move(node));
  return graph_->nodes.back().outputs;
}

ValueId Emitter::Emit(std::string_view op, ListOf<ValueId> inputs, ListOf<Setting> settings) {
  return EmitMany(1, op, inputs, settings).front();
}

ValueId Emitter::Constant(DType dtype, const Dims& shape, ListOf<double> values) {
  return NewValue(OrStop(Tensor::FromDoubles(reading_->allocator, dtype, shape, values)));
}

ValueId Emitter::Integers(DType dtype, const Dims& shape, ListOf<int64_t> values) {
  return NewValue(OrStop(Tensor::FromIntegers(reading_->allocator, dtype, shape, values)));
}

ValueId Emitter::Int(int64_t value) { return Integers(DType::kI64, {}, {value}); }

ValueId Emitter::Ints(ListOf<int64_t> values) {
  return Integers(DType::kI64, {std::ssize(values)}, values);
}

ValueId Emitter::Cast(ValueId value, DType dtype) {
  return Emit("Cast", {value}, {{"to", static_cast<int64_t>(dtype)}});
}

ValueId Emitter::Concat(ListOf<ValueId> values, int64_t axis) {
  return Emit("Concat", values, {{"axis", axis}});
}

ValueId Emitter::Gather(ValueId value, ValueId indices, int64_t axis) {
  return Emit("Gather", {value, indices}, {{"axis", axis}});
}

ValueId Emitter::Reshape(ValueId value, ListOf<int64_t> shape) {
  return Emit("Reshape", {value, Ints(shape)});
}

ValueId Emitter::Slice(ValueId value, int64_t axis, int64_t start, int64_t end) {
  return Emit("Slice", {value, Ints({start}), Ints({end}), Ints({axis})});
}

ValueId Emitter::Reverse(ValueId value, ListOf<int64_t> axes) {
  if (axes.empty()) return value;
  const ValueId back = Ints(std::vector<int64_t>(axes.size(), -1));
  return Emit("Slice", {value, back, Ints(std::vector(axes.size(), -kEnd)), Ints(axes), back});
}

ValueId Emitter::Transpose(ValueId value, const Dims& axes) {
  return Emit("Transpose", {value}, {{"perm", axes}});
}

ValueId Emitter::Squeeze(ValueId value, ListOf<int64_t> axes) {
  return axes.empty() ? value : Emit("Squeeze", {value, Ints(axes)});
}

ValueId Emitter::Unsqueeze(ValueId value, ListOf<int64_t> axes) {
  return axes.empty() ? value : Emit("Unsqueeze", {value, Ints(axes)});
}

ValueId Emitter::Reduce(std::string_view op, ValueId value, ListOf<int64_t> axes, bool keep) {
  if (axes.empty()) return value;
  return Emit(op, {value, Ints(axes)}, {{"keepdims", int64_t{keep}}});
}

ValueId Emitter::Clip(ValueId value, double low, double high, DType dtype) {
  return Emit("Clip", {value, Scalar(low, dtype), Scalar(high, dtype)});
}

ValueId Emitter::Zeros(ValueId shape, DType dtype) {
  return Emit("Expand", {Scalar(0, dtype), shape});
}

ValueId Emitter::Lengths(ValueId value, int64_t first, int64_t end) {
  return Emit("Shape", {value}, {{"start", first}, {"end", end}});
}

ValueId Emitter::Count(ValueId length) {
  return Emit("Range", {Int(0), Reshape(length, {}), Int(1)});
}

ValueId Emitter::Regroup(ValueId value, int64_t first, int64_t end, ValueId lengths) {
  const ValueId shape = Concat({Lengths(value, 0, first), lengths, Lengths(value, end)}, 0);
  return Emit("Reshape", {value, shape}, {{"allowzero", 1}});
}

}  // namespace tenon::tflite
