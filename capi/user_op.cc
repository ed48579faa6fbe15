#include "tenon/user_op.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "capi/internal/attributes.h"
#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/views.h"

namespace tenon::capi {
namespace {

// On the stack for nearly every operator, so that a run allocates nothing.
template <typename T>
using List = absl::InlinedVector<T, 16>;

// An operator's attributes as C takes them.
class LentAttributes {
 public:
  explicit LentAttributes(const Operator& op) {
    const std::span<const AttributeSpec> specs = op.user_op()->attributes();
    size_t strings = 0;
    for (const AttributeSpec& spec : specs) strings += op.Strings(spec.name).size();
    // The attributes point into these, so they must not move.
    views_.reserve(specs.size());
    strings_.reserve(strings);
    for (const AttributeSpec& spec : specs) {
      list_.push_back({CString(spec.name), static_cast<tenon_attribute_type>(spec.type)});
      std::visit([&](const auto& value) { Lend(value, list_.back()); }, op.Value(spec.name));
    }
  }

  const List<tenon_attribute>& list() const { return list_; }

 private:
  static void Lend(std::monostate /*unset*/, tenon_attribute& /*to*/) {}
  static void Lend(int64_t value, tenon_attribute& to) { to.integer = value; }
  static void Lend(float value, tenon_attribute& to) { to.real = value; }
  static void Lend(const std::string& value, tenon_attribute& to) { to.data = value.c_str(); }
  void Lend(const Tensor& value, tenon_attribute& to) {
    to.data = &views_.emplace_back(WriteView(value.view()));
  }
  template <typename T>
  static void Lend(const std::vector<T>& values, tenon_attribute& to) {
    to.data = values.data();
    to.count = values.size();
  }
  void Lend(const std::vector<std::string>& values, tenon_attribute& to) {
    to.data = strings_.data() + strings_.size();
    to.count = values.size();
    for (const std::string& value : values) strings_.push_back(value.c_str());
  }

  List<tenon_attribute> list_;
  List<tenon_view> views_;
  List<const char*> strings_;
};

List<tenon_view> WriteViews(std::span<const View> views) {
  List<tenon_view> written;
  for (const View& view : views) written.push_back(WriteView(view));
  return written;
}

class CallbackOp : public UserOp {
 public:
  CallbackOp(const tenon_user_op& given, std::vector<Attribute> defaults,
             std::shared_ptr<void> owner)
      : UserOp(given.name, std::move(defaults), given.shaping_inputs),
        given_(given),
        owner_(std::move(owner)) {}

  absl::Status Infer(const Operator& op, std::span<const View> inputs,
                     std::span<View> outputs) const override {
    std::vector<View> dense(inputs.begin(), inputs.end());
    std::vector<std::vector<std::byte>> values;
    for (View& input : dense) {
      const View given = std::exchange(input, {Layout::Dense(input.dtype, input.shape)});
      if (given.data == nullptr) continue;
      input.data = values.emplace_back(input.bytes()).data();
      CopyElements(given, input);
    }
    List<tenon_view> results(outputs.size());
    TENON_RETURN_IF_ERROR(Invoke(given_.infer, op, dense, results));
    for (size_t i = 0; i < outputs.size(); ++i) {
      const absl::StatusOr<DType> dtype = DTypeFromNumber(results[i].dtype);
      const absl::StatusOr<Dims> shape = ReadDims(results[i].rank, results[i].shape);
      const absl::Status status = dtype.ok() ? shape.status() : dtype.status();
      if (!status.ok()) return Within(absl::StrCat("output ", i), status);
      outputs[i] = {Layout::Dense(*dtype, *shape)};
    }
    return absl::OkStatus();
  }

  absl::Status Run(const Operator& op, std::span<const View> inputs,
                   std::span<View> outputs) const override {
    List<tenon_view> results = WriteViews(outputs);
    return Invoke(given_.run, op, inputs, results);
  }

 private:
  absl::Status Invoke(tenon_user_callback callback, const Operator& op,
                      std::span<const View> inputs, List<tenon_view>& outputs) const {
    const LentAttributes attributes(op);
    List<tenon_view> views = WriteViews(inputs);
    while (!views.empty() && views.back().dtype == TENON_UNDEFINED) views.pop_back();
    std::array<char, 512> message{};
    const tenon_user_call call = {
        sizeof(call),  attributes.list().data(), attributes.list().size(), views.data(),
        views.size(),  outputs.data(),           outputs.size(),           message.data(),
        message.size()};
    const tenon_status code = callback(given_.user_data, &call);
    message.back() = 0;
    return StatusOf(code, message[0] != 0 ? message.data() : "its callback failed");
  }

  tenon_user_op given_;  // Its strings and attributes are gone.
  std::shared_ptr<void> owner_;
};

}  // namespace

extern "C" TENON_API tenon_status tenon_context_add_op(const tenon_context* context,
                                                       const tenon_user_op* op) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(op);
    tenon_user_op given{};
    const absl::Status read = ReadSizedBytes(op, &given, sizeof(given));
    std::shared_ptr<void> owner;
    if (given.release != nullptr) owner.reset(given.user_data, given.release);
    TENON_RETURN_IF_ERROR(read);
    if (context == nullptr) return InvalidError("the shared context takes no operators; make one");
    if (given.infer == nullptr || given.run == nullptr) {
      return InvalidError("the callbacks 'infer' and 'run' must not be NULL");
    }
    TENON_ASSIGN_OR_RETURN(std::vector<Attribute> defaults,
                           ReadAttributes(given.name, given.attributes, given.attribute_count,
                                          context->context->allocator()));
    return context->context->operators().Add(
        std::make_shared<CallbackOp>(given, std::move(defaults), std::move(owner)));
  });
}

}  // namespace tenon::capi
