// Every algorithm of every backend, in the heuristic's order: our own vector kernels, which are
// written only where they win, then XNNPACK, then naive.
#ifndef TENON_CORE_SELECT_TABLE_H_
#define TENON_CORE_SELECT_TABLE_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "core/kernels/algorithm.h"

namespace tenon {

// Numbered as in the C interface.
enum class Backend : int32_t { kAuto = 0, kNaive = 1, kXnnpack = 2, kSimd = 3 };

// An algorithm's name tells both.
Backend BackendOf(const Algorithm& algorithm);
// Whether it rounds its operands to bf16.
inline bool LowersPrecision(std::string_view algorithm) { return algorithm.ends_with("_bf16"); }

std::span<const Algorithm* const> AllAlgorithms();
std::span<const Algorithm* const> AlgorithmsFor(const OpDef& def);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_TABLE_H_
