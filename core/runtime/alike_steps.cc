#include "core/runtime/alike_steps.h"

#include <algorithm>
#include <span>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "core/ops/schema/control.h"
#include "core/select/table.h"

namespace tenon {
namespace {

// Steps that say more than this are rare, and would make the keys as large as the graph.
constexpr size_t kLongestKey = 512;

// All that planning knows of a step before it sees the inputs, as bytes.
class Key {
 public:
  template <typename T>
    requires std::is_arithmetic_v<T>
  void Add(T number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof(number));
  }
  template <typename T>
  void Add(std::span<const T> list) {
    Add(list.size());
    for (size_t i = 0; i < list.size() && usable(); ++i) Add(list[i]);
  }
  template <typename T>
  void Add(const std::vector<T>& list) {
    Add(std::span(list));
  }
  void Add(const std::string& text) { Add(std::span(text)); }
  void Add(std::monostate /*unset*/) {}
  void Add(const Tensor& tensor) { AddConstant(tensor.view(), /*with_values=*/true); }

  // It must be dense.
  void AddConstant(const View& view, bool with_values) {
    Add(static_cast<int>(view.dtype));
    Add(view.spare_bytes);
    Add(std::span<const int64_t>(view.shape));
    if (with_values) Add(std::span<const char>(view.as<char>(), view.bytes()));
  }

  bool usable() const { return bytes_.size() <= kLongestKey; }
  const std::string& bytes() const { return bytes_; }
  void Clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

bool CanShare(const Program& program, const Step& step) {
  const OpDef& def = step.node->op.def();
  if (IsInterpreted(def) || def.Is(kUserDefined) || def.Is(kDataDependentShape)) return false;
  // Whether a Concat is a view depends on where its inputs lie.
  if (step.JoinsParts()) return false;
  for (const ValueId value : step.node->outputs) {
    if (program.values[value].part) return false;
  }
  // A packer takes a step's constants into its kernel. Such a step has a kernel of its own, and
  // shares the rest only if no other algorithm can run it.
  if (step.op->dropped_weights()) return true;
  for (size_t i = 0; i < step.op->constant_count(); ++i) {
    if (!step.op->constant(i).present()) continue;
    return std::ranges::all_of(AlgorithmsFor(def),
                               [](const Algorithm* each) { return each->packer == nullptr; });
  }
  return true;
}

void Describe(const Step& step, Key& key) {
  const Node& node = *step.node;
  key.Add(reinterpret_cast<uintptr_t>(&node.op.def()));
  key.Add(node.falls_back);
  key.Add(step.op->dropped_weights());
  key.Add(node.outputs.size());
  for (const AttributeSpec& spec : node.op.def().attributes) {
    const AttributeValue& value = node.op.Value(spec.name);
    key.Add(static_cast<char>(value.index()));
    std::visit([&](const auto& held) { key.Add(held); }, value);
  }
  for (size_t i = 0; i < node.inputs.size() && key.usable(); ++i) {
    const bool variable = IsVariableInput(step, i);
    key.Add(variable);
    if (variable) continue;
    key.AddConstant(step.op->constant(i), node.op.def().input(i).Is(kShaping));
  }
}

}  // namespace

void LinkAlikeSteps(Program& program) {
  std::unordered_map<std::string, size_t> latest;
  Key key;
  for (size_t index = 0; index < program.steps.size(); ++index) {
    Step& step = program.steps[index];
    if (!CanShare(program, step)) continue;
    key.Clear();
    Describe(step, key);
    if (!key.usable()) continue;
    const auto [entry, is_first] = latest.try_emplace(key.bytes(), index);
    if (!is_first) step.previous_alike = std::exchange(entry->second, index);
  }
}

}  // namespace tenon
