#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "core/base/os/file.h"
#include "core/runtime/runner.h"
#include "core/select/cache_format.h"
#include "core/tensor/element.h"
#include "tests/core/graph/test_graph.h"
#include "tests/fuzz/targets.h"

namespace tenon::test {
namespace {

class Fixture {
 public:
  Fixture() {
    Require(mkdtemp(folder_.data()) != nullptr, "cannot make a folder");
    TestGraph graph;
    const std::string conv =
        graph.Op("Conv", {graph.Input(input_), graph.Constant(Random({4, 4, 3, 3}))});
    const std::string product = graph.Op("MatMul", {conv, graph.Constant(Random({2, 3}))});
    graph_ = graph.Build({graph.Op("Softmax", {product})});
    expected_ = ToDoubles(Must(RunGraph(graph_, {input_}))[0].view());
  }
  ~Fixture() { std::filesystem::remove_all(folder_); }

  std::string path() const { return folder_ + "/cache"; }

  // Whatever a cache says, the answer stays right.
  void RunUnder(std::string_view cache, bool tune) const {
    std::ofstream(path(), std::ios::binary) << cache;
    const ContextPtr context = Must(Context::Create({.threads = 1, .tuning_cache = path()}));
    const auto runner = Must(Runner::Create(Must(Model::Create(context, graph_))));
    const NamedView input = {graph_.inputs[0].name, input_.view()};
    if (tune) Must(runner->Tune({&input, 1}, [](const TuneProgress&) { return true; }));
    Must(runner->Run({&input, 1}));
    const Doubles result = ToDoubles(Must(runner->Output(graph_.outputs[0].name)));
    for (size_t i = 0; i < expected_.size(); ++i)
      Require(std::abs(result.at(i) - expected_[i]) < 1e-4, "the cache changed the answer");
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "tenon-cache-XXXXXX";
  Tensor input_ = Random({1, 4, 4, 4});
  Graph graph_;
  Doubles expected_;
};

const Fixture& TheFixture() {
  static const Fixture fixture;
  return fixture;
}

}  // namespace

std::string TunedCache() {
  TheFixture().RunUnder("", /*tune=*/true);
  return Must(ReadFile(TheFixture().path()));
}

void FuzzCache(std::string_view text) {
  const ParsedCache parsed = ParseCache(text);
  Require(ParseCache(FormatCache(parsed.entries)).entries == parsed.entries,
          "saving would lose entries");
  TheFixture().RunUnder(text, /*tune=*/false);

  // No mutation gets past the checksum, so the same lines are tried with a right one.
  CacheEntries entries;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    const size_t tab = line.rfind('\t');
    if (tab != std::string_view::npos) entries.emplace(line.substr(0, tab), line.substr(tab + 1));
  }
  TheFixture().RunUnder(FormatCache(entries), /*tune=*/false);
}

}  // namespace tenon::test
