#include "core/runtime/ports.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"

namespace tenon {
namespace {

// An old file lists each of its weights as an input.
constexpr size_t kMostNamesListed = 50;

std::string DeclaredShape(const Port& port) {
  std::vector<std::string> lengths;
  for (const int64_t length : *port.shape) {
    const size_t axis = lengths.size();
    const bool named = axis < port.symbols.size() && !port.symbols[axis].empty();
    lengths.push_back(length != Port::kFree ? absl::StrCat(length)
                      : named               ? port.symbols[axis]
                                            : "?");
  }
  return absl::StrCat("[", absl::StrJoin(lengths, ", "), "]");
}

}  // namespace

absl::StatusOr<size_t> FindPort(std::span<const Port> ports, std::string_view noun,
                                std::string_view name) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  if (found != ports.end()) return found - ports.begin();
  const auto quote = [](std::string* out, const Port& port) {
    absl::StrAppend(out, "'", port.name, "'");
  };
  const size_t listed = std::min(ports.size(), kMostNamesListed);
  return NotFoundError(
      "the model has no ", noun, " '", name, "'; it has ",
      ports.empty() ? "none" : absl::StrJoin(ports.first(listed), ", ", quote),
      listed < ports.size() ? absl::StrCat(" and ", ports.size() - listed, " more") : "");
}

absl::StatusOr<size_t> FindInput(const Graph& graph, std::string_view name) {
  absl::StatusOr<size_t> index = FindPort(graph.inputs, "input", name);
  if (index.ok() || std::ranges::count(graph.overridable, name, &Port::name) == 0) return index;
  return NotFoundError("input '", name,
                       "' has a default, and was loaded as that constant; to feed it, name it in "
                       "the load option overridable_inputs");
}

View AsDeclared(const Port& port, View view) {
  if (port.shape && port.shape->empty() && view.present() && view.count() == 1) {
    view.shape = view.strides = Dims();
  }
  return view;
}

absl::Status CheckAgainstPort(const Port& port, const View& view, const Sequence* sequence) {
  if (!view.present() && sequence == nullptr) {
    return port.optional ? absl::OkStatus() : InvalidError("input '", port.name, "' is missing");
  }
  if (port.kind == (view.present() ? Port::Kind::kSequence : Port::Kind::kTensor)) {
    return InvalidError("input '", port.name, "': expected a ",
                        view.present() ? "sequence, got a tensor" : "tensor, got a sequence");
  }
  const Layout& given = sequence != nullptr ? Layout{sequence->dtype} : view.layout();
  if (port.dtype != DType::kUndefined && given.present() && given.dtype != port.dtype) {
    return InvalidError("input '", port.name, "': expected dtype ", port.dtype, ", got ",
                        given.dtype);
  }
  const auto fits = [](int64_t declared, int64_t length) {
    return declared == Port::kFree || declared == length;
  };
  if (view.present() && port.shape && !std::ranges::equal(*port.shape, given.shape, fits)) {
    return InvalidError("input '", port.name, "': expected shape ", DeclaredShape(port), ", got ",
                        given.shape);
  }
  return absl::OkStatus();
}

}  // namespace tenon
