// A language model's last product often has the weights of its embedding. The Gather then reads the
// product's packed matrix, and its own table goes.
#include <algorithm>
#include <cstring>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/interrupt.h"
#include "core/graph/ir/narrow_constants.h"
#include "core/graph/passes/passes.h"
#include "core/ops/catalog.h"
#include "core/ops/quantized/block_weights.h"

namespace tenon {
namespace {

// A smaller table costs little to hold twice.
constexpr int64_t kLeastTiedBytes = 1 << 18;

template <typename Bits>
bool HaveSameBits(const View& a, const View& b) {
  constexpr int64_t kBand = 64;  // One of the two is transposed.
  for (int64_t top = 0; top < a.shape[0] && !Interrupted(); top += kBand) {
    Bits differences = 0;
    for (int64_t j = 0; j < a.shape[1]; ++j) {
      for (int64_t i = top; i < std::min(top + kBand, a.shape[0]); ++i) {
        differences |= a.as<Bits>()[i * a.strides[0] + j * a.strides[1]] ^
                       b.as<Bits>()[i * b.strides[0] + j * b.strides[1]];
      }
    }
    if (differences != 0) return false;
  }
  return true;
}

bool AreSameMatrix(const View& a, const View& b) {
  if (a.dtype != b.dtype || a.shape != b.shape) return false;
  if (a.data == b.data && a.strides == b.strides) return true;
  return a.dtype == DType::kF32 ? HaveSameBits<uint32_t>(a, b) : HaveSameBits<uint16_t>(a, b);
}

class Tier {
 public:
  explicit Tier(Graph& graph) : graph_(graph) {
    for (size_t i = 0; i < graph.nodes.size(); ++i)
      makers_[graph.nodes[i].outputs.empty() ? kNoValue : graph.nodes[i].outputs[0]] = i;
  }

  absl::Status Run() {
    // Only the last of each kind can be the head, which keeps this linear.
    Node* head = LastLarge("MatMul");
    Node* block_head = LastLarge("com.microsoft.MatMulNBits");
    for (Node& node : graph_.nodes) {
      if (head != nullptr && Is(node, "Gather")) TENON_RETURN_IF_ERROR(Tie(node, *head));
      if (block_head != nullptr && Is(node, "com.microsoft.GatherBlockQuantized"))
        TENON_RETURN_IF_ERROR(TieBlocks(node, *block_head));
    }
    if (before_.empty() && after_.empty()) return absl::OkStatus();
    std::vector<Node> nodes = std::move(before_);
    for (Node& node : graph_.nodes) {
      const auto cast = node.outputs.empty() ? after_.end() : after_.find(node.outputs[0]);
      nodes.push_back(std::move(node));
      if (cast != after_.end()) nodes.push_back(std::move(cast->second));
    }
    graph_.nodes = std::move(nodes);
    return absl::OkStatus();
  }

 private:
  // What a value is made of, by nodes that change no weight.
  struct Source {
    ValueId constant = kNoValue;
    View view;
    bool transposed = false;
    bool widened = false;
  };

  Source SourceOf(ValueId value, bool through_reshapes = false) const {
    Source source;
    for (int steps = 0; value != kNoValue && steps < 4; ++steps) {
      if (const View& view = graph_.values[value].constant.view(); view.present()) {
        if (source.transposed && view.rank() != 2) break;
        source.constant = value;
        source.view = source.transposed ? View{view.Permuted({1, 0}), view.data} : view;
        return source;
      }
      const auto maker = makers_.find(value);
      if (maker == makers_.end()) break;
      const Node& node = graph_.nodes[maker->second];
      if (Is(node, "Transpose") && !through_reshapes &&
          (!node.op.Has("perm") || Dims(node.op.Ints("perm")) == Dims{1, 0})) {
        source.transposed = !source.transposed;
      } else if (Is(node, "Cast") && node.op.Type("to") == DType::kF32) {
        source.widened = true;
      } else if (!Is(node, "Identity") && !(through_reshapes && Is(node, "Reshape"))) {
        break;
      }
      value = node.inputs[0];
    }
    return {};
  }

  Node* LastLarge(std::string_view op_name) {
    const auto found =
        std::find_if(graph_.nodes.rbegin(), graph_.nodes.rend(), [&](const Node& node) {
          return Is(node, op_name) && SourceOf(node.inputs[1]).view.bytes() >= kLeastTiedBytes;
        });
    return found != graph_.nodes.rend() ? &*found : nullptr;
  }

  ValueId NewValue(ValueId like) {
    graph_.values.push_back({absl::StrCat(graph_.values[like].name, "/tied")});
    return static_cast<ValueId>(graph_.values.size() - 1);
  }

  static absl::StatusOr<Node> Cast(ValueId from, ValueId to, DType dtype) {
    const Attribute attribute = {"to", static_cast<int64_t>(dtype)};
    TENON_ASSIGN_OR_RETURN(Operator op, MakeOperator("Cast", {&attribute, 1}));
    return Node{.op = std::move(op), .inputs = {from}, .outputs = {to}};
  }

  absl::Status Tie(Node& gather, Node& head) {
    const Source table = SourceOf(gather.inputs[0]);
    const Source weights = tied_.value_or(SourceOf(head.inputs[1]));
    const DType dtype = weights.view.dtype;
    if (gather.op.Int("axis") != 0 || table.view.rank() != 2 || weights.view.rank() != 2 ||
        (dtype != DType::kF32 && !(kHalfFloats.contains(dtype) && weights.widened)) ||
        !AreSameMatrix(table.view, {weights.view.Permuted({1, 0}), weights.view.data}))
      return absl::OkStatus();
    const Attribute transposed = {"transB", int64_t{weights.transposed ? 1 : 0}};
    if (!tied_) {
      tied_ = weights;
      head.inputs[1] = dtype == DType::kF32 ? weights.constant : NewValue(weights.constant);
      if (dtype != DType::kF32) {
        TENON_ASSIGN_OR_RETURN(before_.emplace_back(),
                               Cast(weights.constant, head.inputs[1], DType::kF32));
      }
      if (weights.transposed) {
        TENON_ASSIGN_OR_RETURN(head.op,
                               Operator::Create(*FindOpDef("FusedMatMul"), {&transposed, 1}));
      }
    }
    TENON_ASSIGN_OR_RETURN(gather.op,
                           Operator::Create(*FindOpDef("GatherColumns"), {&transposed, 1}));
    gather.inputs = {gather.inputs[1], head.inputs[1]};
    if (dtype == DType::kF32 || table.widened) return absl::OkStatus();
    const ValueId narrow = std::exchange(gather.outputs[0], NewValue(gather.outputs[0]));
    TENON_ASSIGN_OR_RETURN(after_[gather.outputs[0]], Cast(gather.outputs[0], narrow, dtype));
    return absl::OkStatus();
  }

  bool HaveSameBytes(ValueId a, ValueId b) const {
    if (a == kNoValue || b == kNoValue) return a == b;
    const View x = SourceOf(a, /*through_reshapes=*/true).view;
    const View y = SourceOf(b, /*through_reshapes=*/true).view;
    return x.present() && x.dtype == y.dtype && x.count() == y.count() &&
           (x.data == y.data || std::memcmp(x.data, y.data, x.bytes()) == 0);
  }

  // Of a constant, or of a Reshape of one to stated lengths.
  Dims ShapeOf(ValueId value) const {
    const auto maker = makers_.find(value);
    if (maker == makers_.end() || !Is(graph_.nodes[maker->second], "Reshape"))
      return SourceOf(value).view.shape;
    const View& target = graph_.values[graph_.nodes[maker->second].inputs[1]].constant.view();
    return target.dtype == DType::kI64 && target.count() == 2 ? Dims(ToIntegers(target)) : Dims();
  }

  absl::Status TieBlocks(Node& gather, const Node& head) {
    using enum BlockProductParams::Input;
    const Operator& op = head.op;
    const int64_t size = op.Int("block_size");
    const Source scales = SourceOf(head.inputs[kScales]);
    if (size < 16 || op.Int("K") < 1 || op.Int("K") > kMaxElements || op.Int("K") % size != 0 ||
        gather.op.Int("block_size") != size || gather.op.Int("bits") != op.Int("bits") ||
        op.Int("bits") < 2 || op.Int("bits") > 8 || gather.op.Int("gather_axis") != 0 ||
        !Dims{1, -1}.contains(gather.op.Int("quantize_axis")) ||
        ShapeOf(gather.inputs[0]) != Dims{op.Int("N"), op.Int("K") * op.Int("bits") / 8} ||
        InputOf(head, kGroups) != kNoValue || InputOf(head, kBias) != kNoValue ||
        (scales.view.dtype != DType::kF32 && !scales.widened) ||
        !HaveSameBytes(gather.inputs[0], head.inputs[kCodes]) ||
        !HaveSameBytes(gather.inputs[2], head.inputs[kScales]) ||
        !HaveSameBytes(InputOf(gather, 3), InputOf(head, kZeros)))
      return absl::OkStatus();
    // The head's operands must be there before the Gather, too.
    for (size_t input = kCodes; input < head.inputs.size(); ++input) {
      const auto maker = makers_.find(head.inputs[input]);
      if (head.inputs[input] != kNoValue && maker != makers_.end() &&
          &graph_.nodes[maker->second] > &gather)
        return absl::OkStatus();
    }
    TENON_ASSIGN_OR_RETURN(gather.op,
                           Operator::Create(*FindOpDef("GatherBlockColumns"), op.attributes()));
    const ValueId indices = gather.inputs[1];
    gather.inputs = head.inputs;
    gather.inputs[0] = indices;
    return absl::OkStatus();
  }

  Graph& graph_;
  std::unordered_map<ValueId, size_t> makers_;
  std::optional<Source> tied_;  // The head's weights as they were.
  // Casts to add: at the start, and after the maker of a value.
  std::vector<Node> before_;
  std::unordered_map<ValueId, Node> after_;
};

}  // namespace

absl::Status TieEmbeddings(Graph& graph) { return Tier(graph).Run(); }

}  // namespace tenon
