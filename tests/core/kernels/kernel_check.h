// Short ways to hold one named algorithm to naive.
#ifndef TENON_TESTS_CORE_KERNELS_KERNEL_CHECK_H_
#define TENON_TESTS_CORE_KERNELS_KERNEL_CHECK_H_

#include <string_view>
#include <vector>

#include "core/check/check_case.h"
#include "core/select/context.h"

namespace tenon {

using Ints = std::vector<int64_t>;

Operator Op(std::string_view name, const std::vector<Attribute>& attributes = {});

CheckInput F32(const Dims& shape);
CheckInput Weights(const Dims& shape);
CheckInput ChannelsLast(const Dims& shape);
CheckInput Holding(const std::vector<double>& values, DType dtype = DType::kF32);

// Runs on two threads, with just the declared over-read before a guard page, and checks that other
// thread counts give the same bits. Fails if the algorithm does not apply. The case may ask for the
// guard page in front instead.
void ExpectMatchesNaive(std::string_view algorithm, CheckCase spec);

bool Applies(std::string_view algorithm, const Operator& op, const Dims& input);

// Output 0 of one algorithm.
Tensor RunForced(std::string_view algorithm, const Operator& op, const std::vector<View>& inputs);
// That of one which packs input 1.
Tensor RunPacked(std::string_view algorithm, const Operator& op, const View& input,
                 const Tensor& weights, int threads = 2);

Tensor Filled(const Dims& shape, double value);

}  // namespace tenon

#endif  // TENON_TESTS_CORE_KERNELS_KERNEL_CHECK_H_
