#include "core/ops/nn/ngrams.h"

#include <algorithm>
#include <utility>

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using AttributeType::kInts;
using Ngram = NgramParams::Ngram;

// The attribute holds all the 1-grams, then all the 2-grams, and so on.
absl::StatusOr<std::vector<Ngram>> ReadPool(const Operator& op) {
  const std::span<const int64_t> tokens = op.Ints("pool_int64s");
  const std::span<const int64_t> starts = op.Ints("ngram_counts");
  const std::span<const int64_t> columns = op.Ints("ngram_indexes");
  std::vector<Ngram> pool;
  for (int64_t length = 1; length <= std::ssize(starts); ++length) {
    const int64_t start = starts[length - 1];
    const int64_t end = length < std::ssize(starts) ? starts[length] : std::ssize(tokens);
    if (start < 0 || start > end || end > std::ssize(tokens) || (end - start) % length != 0) {
      return InvalidError("'ngram_counts' puts the ", length, "-grams from ", start, " to ", end,
                          " in a pool of ", tokens.size(), " tokens");
    }
    for (int64_t next = start; next < end; next += length)
      pool.push_back({tokens.subspan(next, length)});
  }
  if (pool.size() > columns.size()) {
    return InvalidError("'ngram_indexes' must have a value for each of the ", pool.size(),
                        " n-grams, got ", columns.size());
  }
  const std::span<const float> weights = op.Floats("weights");
  const bool weighted = !weights.empty() && op.String("mode") != "TF";
  if (weighted && pool.size() > weights.size()) {
    return InvalidError("'weights' must have a value for each of the ", pool.size(),
                        " n-grams, got ", weights.size());
  }
  for (size_t i = 0; i < pool.size(); ++i) {
    pool[i].column = columns[i];
    if (weighted) pool[i].weight = weights[i];
  }
  return pool;
}

absl::StatusOr<int64_t> CountColumns(const Operator& op) {
  int64_t count = 0;
  for (const int64_t column : op.Ints("ngram_indexes")) {
    if (column < 0 || column >= kMaxElements) {
      return InvalidError("'ngram_indexes' must hold values from 0 to ", kMaxElementsText, ", got ",
                          column);
    }
    count = std::max(count, column + 1);
  }
  return count;
}

absl::Status InferTfIdf(Problem& problem) {
  const Operator& op = *problem.op;
  if (!op.Strings("pool_strings").empty())
    return UnsupportedError("'pool_strings' is not supported, only 'pool_int64s'");
  const Dims& tokens = problem.inputs[0].shape;
  if (tokens.size() > 2) return InvalidError("input 'X' must have rank 1 or 2, got shape ", tokens);
  const int64_t shortest = op.Int("min_gram_length");
  const int64_t longest = op.Int("max_gram_length");
  if (shortest < 1 || shortest > longest) {
    return InvalidError("the gram lengths must be positive and in order, got ", shortest, " and ",
                        longest);
  }
  NgramParams params = {.max_skips = op.Int("max_skip_count"),
                        .counts_once = op.String("mode") == "IDF"};
  if (params.max_skips < 0)
    return InvalidError("'max_skip_count' must not be negative, got ", params.max_skips);
  TENON_ASSIGN_OR_RETURN(params.pool, ReadPool(op));
  std::erase_if(params.pool, [&](const Ngram& ngram) {
    return std::ssize(ngram.tokens) < shortest || std::ssize(ngram.tokens) > longest;
  });
  std::ranges::sort(params.pool, std::ranges::lexicographical_compare, &Ngram::tokens);
  if (std::ranges::adjacent_find(params.pool, std::ranges::equal, &Ngram::tokens) !=
      params.pool.end()) {
    return InvalidError("'pool_int64s' holds an n-gram twice");
  }
  TENON_ASSIGN_OR_RETURN(const int64_t columns, CountColumns(op));
  problem.SetOutput(0, DType::kF32, tokens.size() == 2 ? Dims{tokens[0], columns} : Dims{columns});
  SetParams(problem, std::move(params));
  return absl::OkStatus();
}

constexpr OpDef kNgramOps[] = {
    {.name = "TfIdfVectorizer",
     .summary = "Counts, and weighs, the n-grams of a pool in each row of integer tokens.",
     .inputs = {{"X", kIndices}},
     .outputs = {{"Y"}},
     .attributes = {{"max_gram_length", kInt, kRequired},
                    {"max_skip_count", kInt, kRequired},
                    {"min_gram_length", kInt, kRequired},
                    {"mode", AttributeType::kString, kRequired, "TF,IDF,TFIDF"},
                    {"ngram_counts", kInts, kRequired},
                    {"ngram_indexes", kInts, kRequired},
                    {"pool_int64s", kInts},
                    {"pool_strings", AttributeType::kStrings},
                    {"weights", AttributeType::kFloats}},
     .infer = InferTfIdf},
};

}  // namespace

std::span<const OpDef> NgramOps() { return kNgramOps; }

}  // namespace tenon
