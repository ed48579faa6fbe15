// The recipes for core/ops/fused/microsoft.h, by family. Each writes what an exporter would have,
// so that the passes fuse an optimised file as they do the original.
//
// An operator means what ONNX Runtime's CPU kernel computes, also where its schema says otherwise.
#ifndef TENON_CORE_GRAPH_DECOMPOSE_DECOMPOSE_MICROSOFT_H_
#define TENON_CORE_GRAPH_DECOMPOSE_DECOMPOSE_MICROSOFT_H_

#include <span>

#include "core/graph/decompose/parts.h"

namespace tenon {

std::span<const Recipe> MicrosoftAttentionRecipes();
std::span<const Recipe> MicrosoftLayerRecipes();
std::span<const Recipe> MicrosoftNormalizationRecipes();
std::span<const Recipe> MicrosoftPositionRecipes();
std::span<const Recipe> MicrosoftQuantizedRecipes();

// Views, for any rank.
ValueId MoveAxis(Parts& parts, ValueId value, int64_t from, int64_t to);
inline ValueId ChannelsFirst(Parts& parts, ValueId value) { return MoveAxis(parts, value, -1, 1); }
inline ValueId ChannelsLast(Parts& parts, ValueId value) { return MoveAxis(parts, value, 1, -1); }

// The value itself if the term is absent.
ValueId Plus(Parts& parts, ValueId value, ValueId term);

// The length of one axis, as a list.
ValueId LengthOf(Parts& parts, ValueId value, int64_t axis);

// 0, 1 and so on, up to but without the one number in `count`.
ValueId CountTo(Parts& parts, ValueId count);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_DECOMPOSE_DECOMPOSE_MICROSOFT_H_
