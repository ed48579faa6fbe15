// The operators on sequences and optionals.

#include <algorithm>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/runtime/concatenate.h"
#include "core/runtime/interpreter.h"
#include "core/tensor/element.h"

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

// How SplitToSequence cuts an axis: by a list of lengths, or else into parts of `each`.
struct Cuts {
  int64_t Length(int64_t part, int64_t left) const {
    if (!listed.present()) return std::min(each, left);
    return LoaderFor<int64_t>(listed.dtype)(listed.data, part * listed.strides[0]);
  }

  int64_t count = 0;
  int64_t each = 1;
  View listed;
};

absl::StatusOr<Cuts> ReadCuts(const Datum& split, int64_t total) {
  if (split.view.present() && split.view.rank() == 1 && kIndices.contains(split.view.dtype)) {
    return Cuts{.count = split.view.count(), .listed = split.view};
  }
  int64_t each = 1;
  if (!split.absent()) {
    TENON_ASSIGN_OR_RETURN(each, ReadScalar(split, kIndices, "'split'"));
  }
  if (each < 1) return InvalidError("'split' must be positive, got ", each);
  return Cuts{.count = CeilDiv(total, each), .each = each};
}

// Appends, and stops at an interrupt, as the list may be gigabytes long.
absl::Status AppendAll(std::span<const Tensor> elements, Sequence& sequence) {
  InterruptPoller poller;
  for (const Tensor& element : elements) {
    if (poller.Interrupted()) return CheckInterrupt();
    sequence.elements.push_back(element);
  }
  return absl::OkStatus();
}

class SequenceInterpreter : public Interpreter {
 public:
  using Method = absl::StatusOr<Datum> (SequenceInterpreter::*)(Inputs);

  SequenceInterpreter(const Step& step, Threads threads, Method method)
      : Interpreter(step, threads), method_(method) {}

  absl::StatusOr<Datum> Empty(Inputs /*inputs*/) { return Share({op().Type("dtype")}); }

  absl::StatusOr<Datum> Construct(Inputs inputs) {
    Sequence sequence;
    sequence.elements.reserve(inputs.size());
    for (const Datum& input : inputs) TENON_RETURN_IF_ERROR(AppendCopy(input, sequence));
    return Share(std::move(sequence));
  }

  absl::StatusOr<Datum> Insert(Inputs inputs) {
    const std::span elements(inputs[0].sequence->elements);
    const int64_t count = std::ssize(elements);
    TENON_ASSIGN_OR_RETURN(const int64_t position, ReadPosition(inputs[2], count, count));
    Sequence sequence{inputs[0].sequence->dtype};
    sequence.elements.reserve(count + 1);
    TENON_RETURN_IF_ERROR(AppendAll(elements.first(position), sequence));
    TENON_RETURN_IF_ERROR(AppendCopy(inputs[1], sequence));
    TENON_RETURN_IF_ERROR(AppendAll(elements.subspan(position), sequence));
    return Share(std::move(sequence));
  }

  absl::StatusOr<Datum> Erase(Inputs inputs) {
    const std::span elements(inputs[0].sequence->elements);
    const int64_t count = std::ssize(elements);
    TENON_ASSIGN_OR_RETURN(const int64_t position, ReadPosition(inputs[1], count, count - 1));
    Sequence sequence{inputs[0].sequence->dtype};
    sequence.elements.reserve(count - 1);
    TENON_RETURN_IF_ERROR(AppendAll(elements.first(position), sequence));
    TENON_RETURN_IF_ERROR(AppendAll(elements.subspan(position + 1), sequence));
    return Share(std::move(sequence));
  }

  absl::StatusOr<Datum> At(Inputs inputs) {
    const CountedVector<Tensor>& elements = inputs[0].sequence->elements;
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
    const int64_t total = whole.view().shape[axis];
    TENON_ASSIGN_OR_RETURN(const Cuts cuts, ReadCuts(inputs[1], total));
    if (cuts.count > kMaxSplitParts) {
      return LimitError("the sequence would be longer than the limit of ", kMaxSplitParts);
    }
    const bool drop_axis = inputs[1].absent() && !op().Flag("keepdims");
    Sequence sequence{whole.view().dtype};
    sequence.elements.reserve(cuts.count);
    InterruptPoller poller;
    int64_t begin = 0;
    for (int64_t part = 0; part < cuts.count; ++part) {
      if (poller.Interrupted()) return CheckInterrupt();
      const int64_t length = cuts.Length(part, total - begin);
      if (length < 0 || length > total - begin) break;
      sequence.elements.push_back(whole.Alias(drop_axis
                                                  ? PlaneOf(whole.view(), axis, begin)
                                                  : SliceOf(whole.view(), axis, begin, length)));
      begin += length;
    }
    if (begin != total || std::ssize(sequence.elements) != cuts.count) {
      return InvalidError("the lengths in 'split' must not be negative, and must add up to ",
                          total);
    }
    return Share(std::move(sequence));
  }

  absl::StatusOr<Datum> Concat(Inputs inputs) {
    TENON_ASSIGN_OR_RETURN(Tensor joined,
                           Concatenate(*inputs[0].sequence, op().Int("axis"), op().Flag("new_axis"),
                                       context()->allocator(), threads()));
    return Hold(std::move(joined));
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

  absl::Status AppendCopy(const Datum& element, Sequence& sequence) const {
    TENON_RETURN_IF_ERROR(RequireTensor(element, "an element"));
    if (sequence.dtype != DType::kUndefined && sequence.dtype != element.view.dtype) {
      return InvalidError("a sequence of ", sequence.dtype, " cannot hold ", element.view.dtype);
    }
    sequence.dtype = element.view.dtype;
    TENON_ASSIGN_OR_RETURN(Tensor copy, Own(element.view));
    sequence.elements.push_back(std::move(copy));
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
