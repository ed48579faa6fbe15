// Counts the allocations of the whole test program.
#ifndef TENON_TESTS_CORE_RUNTIME_HEAP_CALLS_H_
#define TENON_TESTS_CORE_RUNTIME_HEAP_CALLS_H_

#include <cstddef>

namespace tenon::test {

size_t HeapCalls();

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_RUNTIME_HEAP_CALLS_H_
