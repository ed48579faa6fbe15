// What a Runner takes from its caller and gives back: inputs and outputs by name.

#include <algorithm>

#include "core/runtime/runner.h"

namespace tenon {
namespace {

absl::Status SortByPort(const Graph& graph, bool inputs, std::span<const NamedView> given,
                        std::vector<View>& sorted,
                        absl::FunctionRef<void(size_t index, const NamedView&)> visit) {
  const std::string_view noun = inputs ? "input" : "output";
  sorted.assign(inputs ? graph.inputs.size() : graph.outputs.size(), View());
  for (const NamedView& named : given) {
    TENON_ASSIGN_OR_RETURN(const size_t index, inputs ? FindInput(graph, named.name)
                                                      : FindPort(graph.outputs, noun, named.name));
    if (sorted[index].present()) return InvalidError(noun, " '", named.name, "' is given twice");
    sorted[index] = named.view;
    visit(index, named);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Runner::Bind(std::span<const NamedView> inputs, std::span<const NamedView> outputs) {
  ForgetRun();
  const std::span<const Port> ports = model_->inputs();
  for (const Port& port : ports) frame_.sequence(port.value) = nullptr;
  TENON_RETURN_IF_ERROR(SortByPort(program_.graph, /*inputs=*/true, inputs, inputs_,
                                   [&](size_t index, const NamedView& named) {
                                     inputs_[index] = AsDeclared(ports[index], named.view);
                                     frame_.sequence(ports[index].value) = named.sequence;
                                   }));
  TENON_RETURN_IF_ERROR(SortByPort(program_.graph, /*inputs=*/false, outputs, outputs_,
                                   [](size_t, const NamedView&) {}));
  for (size_t i = 0; i < ports.size(); ++i) {
    const Sequence* sequence = frame_.sequence(ports[i].value).get();
    const bool given =
        inputs_[i].present() || std::ranges::count(inputs, ports[i].name, &NamedView::name) != 0;
    if (CarriesInput(i)) {
      if (!given) continue;
      return InvalidError("input '", ports[i].name, "' is kept as state; set the state instead");
    }
    if (!given) inputs_[i] = AsDeclared(ports[i], own_inputs_[i].view);
    if (!inputs_[i].present() && sequence == nullptr) inputs_[i] = model_->default_input(i);
    TENON_RETURN_IF_ERROR(CheckAgainstPort(ports[i], inputs_[i], sequence));
  }
  for (const NamedView& output : outputs) {
    if (!output.view.present())
      return InvalidError("the buffer for output '", output.name, "' has no dtype");
  }
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i].present() && CarriesOutput(i))
      return InvalidError("output '", model_->outputs()[i].name,
                          "' is kept as state, so it cannot go to a buffer");
  }
  if (state_ != nullptr) TENON_RETURN_IF_ERROR(state_->Supply(inputs_));
  TENON_RETURN_IF_ERROR(CheckOverlaps(
      inputs_, outputs_, [&](size_t i) { return ports[i].name; },
      [&](size_t i) { return model_->outputs()[i].name; }));

  PlaceOperands();
  return absl::OkStatus();
}

void Runner::PlaceOperands() {
  const std::span<const Port> ports = model_->inputs();
  if (inputs_.size() != planned_inputs_.size() ||
      !std::ranges::equal(outputs_, planned_outputs_, SamePlacement)) {
    planned_stretches_ = placed_stretches_ = 0;
    autotuned_ = false;
    planned_inputs_.resize(inputs_.size());
    planned_outputs_ = outputs_;
  }
  for (size_t i = 0; i < ports.size(); ++i) {
    frame_.MoveRegion(Frame::InputRegion(i), inputs_[i].data);
    if (SamePlacement(inputs_[i], planned_inputs_[i])) continue;
    planned_stretches_ = 0;
    autotuned_ = false;
    planned_inputs_[i] = inputs_[i];
    frame_.slot(ports[i].value) = {inputs_[i], inputs_[i].spare_bytes, Frame::InputRegion(i)};
    if (stale_ != nullptr) stale_->MarkReadersOf(ports[i].value);
  }

  output_buffers_.SetAsideIfLent(inputs_);
  output_buffers_.SetAsideIfLent(outputs_);
}

absl::StatusOr<size_t> Runner::HeldOutput(std::string_view name) const {
  TENON_ASSIGN_OR_RETURN(const size_t index, FindPort(model_->outputs(), "output", name));
  if (holders_[index] == Holder::kRunner) return index;
  if (holders_[index] == Holder::kState)
    return InvalidError("output '", name, "' is kept as state; get the state instead");
  return InvalidError("output '", name, "' is not here: ",
                      holders_[index] == Holder::kCaller
                          ? "it was taken, or written to the caller's buffer"
                          : "there has been no run, or the latest one failed");
}

absl::StatusOr<Datum> Runner::OutputDatum(std::string_view name) const {
  TENON_ASSIGN_OR_RETURN(const size_t index, HeldOutput(name));
  return BodyOutput(index);
}

absl::StatusOr<View> Runner::Output(std::string_view name) const {
  TENON_ASSIGN_OR_RETURN(const Datum output, OutputDatum(name));
  if (output.view.present()) return output.view;
  return InvalidError("output '", name, "' is ", output.KindName(),
                      ", not a tensor; take it as a value");
}

absl::StatusOr<Tensor> Runner::TakeOutput(std::string_view name) {
  TENON_ASSIGN_OR_RETURN(const size_t index, HeldOutput(name));
  TENON_ASSIGN_OR_RETURN(const View view, Output(name));
  holders_[index] = Holder::kCaller;
  return Tensor(output_buffers_.Take(index), view);
}

}  // namespace tenon
