// A tensor of the file as the graph holds it.
//
// The file's images are N, H, W, C, and Tenon's operators take N, C, H, W with any strides. So a
// result stays in the order of the operator that made it, and a Transpose, which is only a view, is
// added where a reader wants another. Likewise codes are dequantised for the readers that compute.
#ifndef TENON_CORE_FORMATS_TFLITE_OPERAND_H_
#define TENON_CORE_FORMATS_TFLITE_OPERAND_H_

#include <string>
#include <vector>

#include "core/formats/tflite/emitter.h"

namespace tenon::tflite {

// The file's axes, in the order in which a value has them. Empty for the file's own.
using Order = Dims;

Order ChannelsFirst(int rank);
// Where an axis of the file's is in that order.
int64_t AxisIn(const Order& order, int64_t axis);

class Operand {
 public:
  Operand() = default;  // Not defined yet.
  // A constant, which is read when it is first needed.
  explicit Operand(const TensorEntry& entry) : entry_(&entry), source_(&entry), constant_(true) {}
  Operand(const TensorEntry& entry, ValueId stored, const Order& order = {})
      : entry_(&entry), source_(&entry), forms_{{order, false, stored}} {}
  static Operand HandleOf(const TensorEntry& entry, std::string variable);

  // The same under another entry. A constant may be f16 or codes where the entry is f32.
  Operand As(const TensorEntry& entry) const;
  // A constant or a handle, for use in another graph.
  Operand Detached() const;

  bool defined() const { return entry_ != nullptr; }
  bool is_constant() const { return constant_; }
  // Of a handle.
  const std::string& variable() const { return variable_; }
  const TensorEntry& entry() const { return *entry_; }
  // The one that it was made in.
  Order order() const { return constant_ || forms_.empty() ? Order() : forms_[0].order; }
  DType real_dtype() const { return entry_->quantization.present() ? DType::kF32 : entry_->dtype; }

  // In its entry's dtype. An order of a higher rank first adds axes in front, as broadcasting does.
  ValueId Stored(Emitter& emitter, const Order& order = {});
  // Dequantised.
  ValueId Real(Emitter& emitter, const Order& order = {});
  // kNoValue unless it is stored in the file's order already.
  ValueId Existing() const;
  // Absent unless it is a constant in its entry's dtype.
  Tensor Constant(Reading& reading) const;

 private:
  struct Form {
    Order order;
    bool real;
    ValueId value;
  };

  ValueId Find(const Order& order, bool real) const;
  ValueId Raw(Emitter& emitter, const Order& order);
  ValueId Rearranged(Emitter& emitter, const Order& order);

  const TensorEntry* entry_ = nullptr;
  const TensorEntry* source_ = nullptr;  // Has the data and its coding.
  bool constant_ = false;
  std::vector<Form> forms_;
  std::string variable_;
};

// Both do nothing for an entry that is not quantised. `axis` is where the scales' axis is.
ValueId Dequantize(Emitter& emitter, ValueId codes, const TensorEntry& entry, int64_t axis);
ValueId Quantize(Emitter& emitter, ValueId real, const TensorEntry& entry, int64_t axis);

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_OPERAND_H_
