// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kCopy;
extern const Algorithm kTile;
extern const Algorithm kConcat;
extern const Algorithm kGather;
extern const Algorithm kBlockGather;
extern const Algorithm kCompress;
extern const Algorithm kReverseSequence;
extern const Algorithm kScatter;
extern const Algorithm kTensorScatter;
extern const Algorithm kCol2Im;
extern const Algorithm kPad;
extern const Algorithm kFill;
extern const Algorithm kTrilu;
extern const Algorithm kNonZero;
extern const Algorithm kRotary;
extern const Algorithm kMaxUnpool;
extern const Algorithm kJoinMap;
extern const Algorithm kBitPacking;

inline constexpr const Algorithm* kMovementAlgorithms[] = {
    &kCopy,    &kTile,          &kConcat,    &kGather,  &kCompress,   &kReverseSequence,
    &kScatter, &kTensorScatter, &kCol2Im,    &kPad,     &kFill,       &kTrilu,
    &kNonZero, &kRotary,        &kMaxUnpool, &kJoinMap, &kBitPacking, &kBlockGather,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_ALGORITHMS_H_
