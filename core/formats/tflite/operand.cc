#include "core/formats/tflite/operand.h"

#include <algorithm>
#include <utility>

namespace tenon::tflite {
namespace {

ValueId Recode(Emitter& emitter, const char* op, ValueId value, const TensorEntry& entry,
               int64_t axis) {
  const Quantization& coding = entry.quantization;
  if (!coding.present()) return value;
  const Dims shape = coding.scales.size() == 1 ? Dims() : Dims{std::ssize(coding.scales)};
  return emitter.Emit(op,
                      {value, emitter.Constant(DType::kF32, shape, coding.scales),
                       emitter.Integers(entry.dtype, shape, coding.zero_points)},
                      {{"axis", axis}});
}

// How many axes go in front of the entry's. A rank of 0 may be unknown, and is taken to be right.
int AddedAxes(const TensorEntry& entry, const Order& order) {
  return entry.shape.empty() ? 0 : std::max(0, order.size() - entry.shape.size());
}

}  // namespace

Order ChannelsFirst(int rank) {
  Order order = AllAxes(rank);
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return order;
}

int64_t AxisIn(const Order& order, int64_t axis) {
  if (order.empty()) return axis;
  const auto* found = std::ranges::find(order, axis < 0 ? axis + order.size() : axis);
  if (found == order.end())
    Invalid(absl::StrCat("axis ", axis, " is out of range for rank ", order.size()));
  return found - order.begin();
}

ValueId Dequantize(Emitter& emitter, ValueId codes, const TensorEntry& entry, int64_t axis) {
  return Recode(emitter, "DequantizeLinear", codes, entry, axis);
}

ValueId Quantize(Emitter& emitter, ValueId real, const TensorEntry& entry, int64_t axis) {
  if (entry.dtype == DType::kI32 && entry.quantization.present()) Unsupported("a quantised i32");
  return Recode(emitter, "QuantizeLinear", real, entry, axis);
}

Operand Operand::HandleOf(const TensorEntry& entry, std::string variable) {
  Operand handle;
  handle.entry_ = handle.source_ = &entry;
  handle.variable_ = std::move(variable);
  return handle;
}

Operand Operand::As(const TensorEntry& entry) const {
  Operand other = *this;
  other.entry_ = &entry;
  if (constant_ && source_->dtype != entry.dtype) return other;
  if (!constant_ && source_->quantization != entry.quantization)
    std::erase_if(other.forms_, [](const Form& form) { return form.real; });
  if (!constant_) other.source_ = &entry;
  return other;
}

Operand Operand::Detached() const {
  Operand other = *this;
  other.forms_.clear();
  return other;
}

ValueId Operand::Find(const Order& order, bool real) const {
  for (const Form& form : forms_) {
    if (form.order == order && form.real == real) return form.value;
  }
  return kNoValue;
}

ValueId Operand::Existing() const {
  return defined() ? Find({}, source_->dtype != entry_->dtype) : kNoValue;
}

Tensor Operand::Constant(Reading& reading) const {
  if (!constant_ || source_->dtype != entry_->dtype || !source_->unsupported.empty()) return {};
  return reading.constants.Read(*source_);
}

ValueId Operand::Rearranged(Emitter& emitter, const Order& order) {
  const int added = AddedAxes(*source_, order);
  if (constant_) {
    const Tensor tensor = emitter.reading().constants.Read(*source_);
    if (order.empty()) return emitter.NewValue(tensor);
    Dims shape = Dims::Filled(added, 1);
    shape.append(source_->shape);
    if (shape.size() != order.size()) {
      Invalid(absl::StrCat("tensor '", source_->name, "' must have rank ", order.size(),
                           ", but has the shape ", source_->shape));
    }
    View view = tensor.view();
    static_cast<Layout&>(view) = Layout::Dense(view.dtype, shape).Permuted(order);
    if (!view.IsDense())
      return emitter.NewValue(OrStop(Tensor::CopyOf(emitter.reading().allocator, view)));
    view.strides = Layout::Dense(view.dtype, view.shape).strides;
    return emitter.NewValue(tensor.Alias(view));
  }
  if (forms_.empty()) Unsupported("a variable's handle as a tensor");
  if (!order.empty())
    return emitter.Transpose(emitter.Unsqueeze(Raw(emitter, {}), AllAxes(added)), order);
  Order back;
  for (int axis = 0; axis < forms_[0].order.size(); ++axis)
    back.push_back(AxisIn(forms_[0].order, axis));
  return emitter.Transpose(forms_[0].value, back);
}

ValueId Operand::Raw(Emitter& emitter, const Order& order) {
  if (const ValueId known = Find(order, false); known != kNoValue) return known;
  const ValueId value = Rearranged(emitter, order);
  forms_.push_back({order, false, value});
  return value;
}

ValueId Operand::Stored(Emitter& emitter, const Order& order) {
  return source_->dtype != entry_->dtype ? Real(emitter, order) : Raw(emitter, order);
}

ValueId Operand::Real(Emitter& emitter, const Order& order) {
  if (const ValueId known = Find(order, true); known != kNoValue) return known;
  ValueId value = Raw(emitter, order);
  if (source_->quantization.present()) {
    const int64_t axis = source_->quantization.axis + AddedAxes(*source_, order);
    value = Dequantize(emitter, value, *source_, AxisIn(order, axis));
  } else if (source_->dtype != entry_->dtype) {
    value = emitter.Cast(value, entry_->dtype);
  }
  forms_.push_back({order, true, value});
  return value;
}

}  // namespace tenon::tflite
