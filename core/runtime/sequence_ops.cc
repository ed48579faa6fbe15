// The operators on sequences and optionals.

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/ops/catalog.h"
#include "core/runtime/interpreter.h"
#include "core/select/single_op.h"

namespace tenon {
namespace {

// Each costs far more than its elements, and an empty tensor can be split into any number.
constexpr int64_t kMaxSplitParts = 1 << 24;

using Inputs = std::span<const Datum>;

Datum Share(Sequence sequence) {
  return {{}, std::make_shared<const Sequence>(std::move(sequence))};
}

absl::StatusOr<int64_t> ReadPosition(const Datum& datum, int64_t count, int64_t last) {
  if (last < 0) return InvalidError("the sequence is empty");
  if (datum.absent()) return last;
  TENON_ASSIGN_OR_RETURN(const int64_t position, ReadScalar(datum, kIndices, "the position"));
  return ResolveIndex(position, count, last, "position");
}

absl::StatusOr<std::vector<int64_t>> SplitLengths(const Datum& split, int64_t total) {
  if (split.view.present() && split.view.rank() == 1 && kIndices.contains(split.view.dtype)) {
    std::vector<int64_t> lengths = ToIntegers(split.view);
    if (std::ranges::any_of(lengths, [](int64_t length) { return length < 0; }) ||
        std::accumulate(lengths.begin(), lengths.end(), int64_t{0}, SaturatingAdd) != total) {
      return InvalidError("the lengths in 'split' must not be negative, and must add up to ",
                          total);
    }
    return lengths;
  }
  int64_t each = 1;
  if (!split.absent()) {
    TENON_ASSIGN_OR_RETURN(each, ReadScalar(split, kIndices, "'split'"));
  }
  if (each < 1) return InvalidError("'split' must be positive, got ", each);
  if (CeilDiv(total, each) > kMaxSplitParts) {
    return LimitError("the sequence would be longer than the limit of ", kMaxSplitParts);
  }
  std::vector<int64_t> lengths(total / each, each);
  if (total % each != 0) lengths.push_back(total % each);
  return lengths;
}

class SequenceInterpreter : public Interpreter {
 public:
  using Method = absl::StatusOr<Datum> (SequenceInterpreter::*)(Inputs);

  SequenceInterpreter(const Step& step, Threads threads, Method method)
      : Interpreter(step, threads), method_(method) {}

  absl::StatusOr<Datum> Empty(Inputs /*inputs*/) { return Share({op().Type("dtype")}); }

  absl::StatusOr<Datum> Construct(Inputs inputs) {
    Sequence sequence;
    for (const Datum& input : inputs) {
      TENON_RETURN_IF_ERROR(InsertAt(std::ssize(sequence.elements), input, sequence));
    }
    return Share(std::move(sequence));
  }

  absl::StatusOr<Datum> Insert(Inputs inputs) {
    Sequence sequence = *inputs[0].sequence;
    const int64_t count = std::ssize(sequence.elements);
    TENON_ASSIGN_OR_RETURN(const int64_t position, ReadPosition(inputs[2], count, count));
    TENON_RETURN_IF_ERROR(InsertAt(position, inputs[1], sequence));
    return Share(std::move(sequence));
  }

  absl::StatusOr<Datum> Erase(Inputs inputs) {
    Sequence sequence = *inputs[0].sequence;
    const int64_t count = std::ssize(sequence.elements);
    TENON_ASSIGN_OR_RETURN(const int64_t position, ReadPosition(inputs[1], count, count - 1));
    sequence.elements.erase(sequence.elements.begin() + position);
    return Share(std::move(sequence));
  }

  absl::StatusOr<Datum> At(Inputs inputs) {
    const std::vector<Tensor>& elements = inputs[0].sequence->elements;
    TENON_ASSIGN_OR_RETURN(const int64_t position,
                           ReadPosition(inputs[1], std::ssize(elements), std::ssize(elements) - 1));
    return Hold(elements[position]);
  }

  absl::StatusOr<Datum> Length(Inputs inputs) {
    return Scalar(DType::kI64, std::ssize(inputs[0].sequence->elements));
  }

  absl::StatusOr<Datum> Split(Inputs inputs) {
    TENON_RETURN_IF_ERROR(RequireTensor(inputs[0], "the input"));
    TENON_ASSIGN_OR_RETURN(const Tensor whole, Own(inputs[0].view));
    const int rank = whole.view().rank();
    TENON_ASSIGN_OR_RETURN(const int axis, ResolveIndex(op().Int("axis"), rank, rank - 1, "axis"));
    TENON_ASSIGN_OR_RETURN(const auto lengths, SplitLengths(inputs[1], whole.view().shape[axis]));
    const bool drop_axis = inputs[1].absent() && !op().Flag("keepdims");
    Sequence sequence{whole.view().dtype};
    int64_t begin = 0;
    for (const int64_t length : lengths) {
      sequence.elements.push_back(whole.Alias(drop_axis
                                                  ? PlaneOf(whole.view(), axis, begin)
                                                  : SliceOf(whole.view(), axis, begin, length)));
      begin += length;
    }
    return Share(std::move(sequence));
  }

  absl::StatusOr<Datum> Concat(Inputs inputs) {
    std::vector<View> views;
    for (const Tensor& element : inputs[0].sequence->elements) {
      View& view = views.emplace_back(element.view());
      if (!op().Flag("new_axis")) continue;
      TENON_ASSIGN_OR_RETURN(const int axis,
                             ResolveIndex(op().Int("axis"), view.rank() + 1, view.rank(), "axis"));
      view.shape.insert(axis, 1);
      view.strides.insert(axis, 1);
      TENON_RETURN_IF_ERROR(CheckShape(view.shape));
    }
    if (views.empty()) return InvalidError("the sequence is empty");
    const Attribute axis{"axis", op().Int("axis")};
    TENON_ASSIGN_OR_RETURN(const Operator concat, MakeOperator("Concat", {&axis, 1}));
    TENON_ASSIGN_OR_RETURN(const auto single,
                           SingleOp::Create(context(), concat, {threads().count(), Policy()}));
    TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> joined, single->Evaluate(views, 1));
    return Hold(joined[0]);
  }

  absl::StatusOr<Datum> Wrap(Inputs inputs) { return HoldCopy(inputs[0]); }

  absl::StatusOr<Datum> HasElement(Inputs inputs) {
    return Scalar(DType::kBool, inputs[0].absent() ? 0 : 1);
  }

  absl::StatusOr<Datum> GetElement(Inputs inputs) {
    if (inputs[0].absent()) return InvalidError("the optional value is absent");
    return HoldCopy(inputs[0]);
  }

 private:
  absl::Status Interpret(Inputs inputs, std::span<Datum> outputs, RunScope& /*scope*/) override {
    if (!inputs.empty() && op().def().input(0).name == "input_sequence") {
      TENON_RETURN_IF_ERROR(RequireSequence(inputs[0], "the first input"));
    }
    TENON_ASSIGN_OR_RETURN(outputs[0], (this->*method_)(inputs));
    return absl::OkStatus();
  }

  absl::StatusOr<Datum> Scalar(DType dtype, int64_t value) {
    TENON_ASSIGN_OR_RETURN(Tensor scalar,
                           Tensor::FromIntegers(context()->allocator(), dtype, {}, {&value, 1}));
    return Hold(std::move(scalar));
  }

  absl::Status InsertAt(int64_t position, const Datum& element, Sequence& sequence) const {
    TENON_RETURN_IF_ERROR(RequireTensor(element, "an element"));
    if (sequence.dtype != DType::kUndefined && sequence.dtype != element.view.dtype) {
      return InvalidError("a sequence of ", sequence.dtype, " cannot hold ", element.view.dtype);
    }
    sequence.dtype = element.view.dtype;
    TENON_ASSIGN_OR_RETURN(Tensor copy, Own(element.view));
    sequence.elements.insert(sequence.elements.begin() + position, std::move(copy));
    return absl::OkStatus();
  }

  Method method_;
};

constexpr std::pair<std::string_view, SequenceInterpreter::Method> kMethods[] = {
    {"SequenceEmpty", &SequenceInterpreter::Empty},
    {"SequenceConstruct", &SequenceInterpreter::Construct},
    {"SequenceInsert", &SequenceInterpreter::Insert},
    {"SequenceErase", &SequenceInterpreter::Erase},
    {"SequenceAt", &SequenceInterpreter::At},
    {"SequenceLength", &SequenceInterpreter::Length},
    {"SplitToSequence", &SequenceInterpreter::Split},
    {"ConcatFromSequence", &SequenceInterpreter::Concat},
    {"Optional", &SequenceInterpreter::Wrap},
    {"OptionalHasElement", &SequenceInterpreter::HasElement},
    {"OptionalGetElement", &SequenceInterpreter::GetElement},
};

}  // namespace

std::unique_ptr<Interpreter> MakeSequenceInterpreter(const Step& step, Threads threads) {
  for (const auto& [name, method] : kMethods) {
    if (name == step.node->op.name())
      return std::make_unique<SequenceInterpreter>(step, threads, method);
  }
  return nullptr;
}

}  // namespace tenon
