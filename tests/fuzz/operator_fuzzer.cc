#include <algorithm>
#include <cstddef>
#include <random>
#include <string>

#include "tests/fuzz/extremes.h"
#include "tests/fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

// Mostly replaces one number, since other changes seldom leave a valid use.
extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(data, size);
  const size_t digit = text.find_first_of("0123456789", random() % (size + 1));
  if (digit == std::string::npos || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  const size_t begin = text.find_last_of(" \n", digit) + 1;
  constexpr const char* kReals[] = {"nan", "inf", "-inf", "3e38", "-3e38", "1e-40", "0.5", "1e9"};
  const std::string word = random() % 6 == 0 ? kReals[random() % std::size(kReals)]
                                             : std::to_string(tenon::test::SmallOrExtreme(random));
  // Now and then the list grows instead.
  if (random() % 8 == 0) text.insert(begin, "0 ");
  text.replace(begin, text.find_first_of(" \n", begin) - begin, word);
  return text.copy(data, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::test::FuzzOperator({data, size}).IgnoreError();
  return 0;
}
