// TfIdfVectorizer on integer tokens: how often each row holds each n-gram of a pool.
#ifndef TENON_CORE_OPS_NN_NGRAMS_H_
#define TENON_CORE_OPS_NN_NGRAMS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/ops/schema/op_def.h"

namespace tenon {

struct NgramParams {
  struct Ngram {
    std::span<const int64_t> tokens;  // Within the operator's attribute.
    int64_t column = 0;               // Of the output.
    float weight = 1;
  };

  // Those whose length is asked for, in lexicographic order.
  std::vector<Ngram> pool;
  int64_t max_skips = 0;     // Between the tokens of one n-gram, which are evenly spaced.
  bool counts_once = false;  // The mode IDF.
};

std::span<const OpDef> NgramOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_NGRAMS_H_
