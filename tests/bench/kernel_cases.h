// Single operators, at the sizes at which real models spend their time.
#ifndef TENON_TESTS_BENCH_KERNEL_CASES_H_
#define TENON_TESTS_BENCH_KERNEL_CASES_H_

#include <string>
#include <vector>

#include "core/check/check_case.h"

namespace tenon::bench {

struct KernelCase {
  std::string op;
  std::string size;
  std::vector<Attribute> attributes;
  std::vector<CheckInput> inputs;
  double multiplications = 0;  // Of the plain method, so that Winograd's rate can pass the peak.
};

std::vector<KernelCase> KernelCases();

}  // namespace tenon::bench

#endif  // TENON_TESTS_BENCH_KERNEL_CASES_H_
