// How a model's work would divide among more cores than this machine has. Each job is cut as for
// that many threads, its tasks are timed one after another, and the pool's schedule is replayed
// on those times. Memory bandwidth and the cost of waking a thread are not in the model.
// Usage: balance MODEL THREADS INPUT=1x128...

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "core/base/arithmetic.h"
#include "core/formats/reader.h"
#include "core/runtime/runner.h"

namespace tenon::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kRuns = 20;
constexpr double kLeastShare = 0.02;  // Of the run, for a step to be listed.
constexpr double kUntimed = std::numeric_limits<double>::infinity();

double MicrosecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

struct Job {
  // As in the pool, a thread takes the tasks of its own lane, and then those of the next.
  double BusiestThread() const {
    const int64_t count = std::ssize(tasks);
    std::vector<double> busy(threads);
    std::vector<int64_t> next(threads);
    for (int lane = 0; lane < threads; ++lane) next[lane] = count * lane / threads;
    for (int64_t taken = 0; taken < count; ++taken) {
      const auto thread = std::ranges::min_element(busy);
      int64_t lane = thread - busy.begin();
      while (next[lane] == count * (lane + 1) / threads) lane = (lane + 1) % threads;
      *thread += tasks[next[lane]++];
    }
    return std::ranges::max(busy);
  }

  int threads = 1;
  std::vector<double> tasks;
};

struct StepTimes {
  double Total() const {
    double total = serial;
    for (const Job& job : jobs) total += std::reduce(job.tasks.begin(), job.tasks.end());
    return total;
  }
  double BusiestThread() const {
    double busiest = serial;
    for (const Job& job : jobs) busiest += job.BusiestThread();
    return busiest;
  }

  StepReport report;
  double serial = kUntimed;
  std::vector<Job> jobs;
};

// Keeps the best time of each task over the runs, since other load only adds to it.
class TaskTimer final : public Executor, public StepObserver {
 public:
  explicit TaskTimer(int threads) : threads_(threads) {}

  void StartRun() {
    next_step_ = 0;
    ++runs_;
  }
  const std::vector<StepTimes>& steps() const { return steps_; }

  int max_threads() const override { return threads_; }

  void Run(int threads, int64_t count, Task task) override {
    if (step_ == nullptr || count == 0) {
      for (int64_t index = 0; index < count; ++index) task(index, 0);
      return;
    }
    StepTimes* const step = std::exchange(step_, nullptr);  // A nested job is part of its task.
    if (next_job_ == step->jobs.size()) step->jobs.emplace_back();
    Job& job = step->jobs[next_job_++];
    job.threads = static_cast<int>(std::min<int64_t>(threads, count));
    job.tasks.resize(count, kUntimed);
    const auto job_start = Clock::now();
    for (int64_t turn = 0; turn < count; ++turn) {
      // The first task finds the caches cold, so each run starts with another.
      const int64_t index = (turn + runs_ * CeilDiv<int64_t>(count, 4)) % count;
      const auto start = Clock::now();
      task(index, 0);
      job.tasks[index] = std::min(job.tasks[index], MicrosecondsSince(start));
    }
    in_jobs_ += MicrosecondsSince(job_start);
    step_ = step;
  }

  absl::Status Before(const PlannedStep& /*step*/) override {
    if (next_step_ == steps_.size()) steps_.emplace_back();
    step_ = &steps_[next_step_++];
    next_job_ = 0;
    in_jobs_ = 0;
    step_start_ = Clock::now();
    return absl::OkStatus();
  }

  absl::Status After(const PlannedStep& step) override {
    step_->serial = std::min(step_->serial, MicrosecondsSince(step_start_) - in_jobs_);
    std::exchange(step_, nullptr)->report = step.Report();
    return absl::OkStatus();
  }

 private:
  int threads_;
  std::vector<StepTimes> steps_;
  int64_t runs_ = 0;
  size_t next_step_ = 0;
  size_t next_job_ = 0;
  StepTimes* step_ = nullptr;
  Clock::time_point step_start_;
  double in_jobs_ = 0;
};

// Floats vary, since Winograd screens flat tiles. Integers are 1, which suits tokens and masks.
absl::Status FillInputs(Runner& runner, std::span<const std::string> arguments) {
  std::vector<InputShape> shapes;
  for (const std::string& argument : arguments) {
    const std::pair<std::string_view, std::string_view> sides = absl::StrSplit(argument, '=');
    Dims shape;
    for (const std::string_view word : absl::StrSplit(sides.second, 'x')) {
      int64_t length = 0;
      if (!absl::SimpleAtoi(word, &length)) return InvalidError("no shape in ", argument);
      shape.push_back(length);
    }
    shapes.push_back({std::string(sides.first), shape});
  }
  for (const InputShape& input : shapes) {
    TENON_ASSIGN_OR_RETURN(const View view, runner.OwnInput(input.name, input.shape));
    for (int64_t i = 0; i < view.count(); ++i) {
      if (view.dtype == DType::kF32) view.as<float>()[i] = std::sin(static_cast<float>(i));
      if (view.dtype == DType::kI64) view.as<int64_t>()[i] = 1;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<StepTimes>> TimeSteps(const ModelPtr& model, int threads,
                                                 std::span<const std::string> inputs) {
  TaskTimer timer(threads);
  TENON_ASSIGN_OR_RETURN(const auto runner, Runner::Create(model, {.executor = &timer}));
  TENON_RETURN_IF_ERROR(FillInputs(*runner, inputs));
  TENON_RETURN_IF_ERROR(runner->Run({}));  // It plans.
  for (int run = 0; run < kRuns; ++run) {
    timer.StartRun();
    TENON_RETURN_IF_ERROR(runner->Run({}, {}, &timer));
  }
  return timer.steps();
}

absl::Status Report(std::span<const std::string> arguments) {
  int threads = 0;
  if (arguments.size() < 3 || !absl::SimpleAtoi(arguments[1], &threads) || threads < 1)
    return InvalidError("usage: balance MODEL THREADS INPUT=1x128...");
  TENON_ASSIGN_OR_RETURN(const ContextPtr context, Context::Create({.threads = 1}));
  TENON_ASSIGN_OR_RETURN(Graph graph, ReadModelFile(arguments[0], context->allocator()));
  TENON_ASSIGN_OR_RETURN(const ModelPtr model, Model::Create(context, std::move(graph)));
  TENON_ASSIGN_OR_RETURN(const auto alone, TimeSteps(model, 1, arguments.subspan(2)));
  TENON_ASSIGN_OR_RETURN(const auto shared, TimeSteps(model, threads, arguments.subspan(2)));
  if (alone.size() != shared.size()) return InvalidError("the steps depend on the thread count");

  double run_alone = 0;
  double run_shared = 0;
  for (const StepTimes& step : alone) run_alone += step.Total();
  for (const StepTimes& step : shared) run_shared += step.BusiestThread();
  std::cout << "| Step | Algorithm | Alone, us | Busiest thread, us | Over its share | Work |\n"
            << "| --- | --- | --: | --: | --: | --: |\n";
  double worst = 0;
  for (size_t i = 0; i < shared.size(); ++i) {
    const StepTimes& step = shared[i];
    const double over = step.BusiestThread() * threads / step.Total();
    const bool is_large = alone[i].Total() >= kLeastShare * run_alone;
    if (is_large) worst = std::max(worst, over);
    if (!is_large && step.BusiestThread() < kLeastShare * run_shared) continue;
    std::cout << absl::StrFormat("| %s | %s | %.0f | %.0f | %.2f | %.2f |\n", step.report.node,
                                 step.report.algorithm, alone[i].Total(), step.BusiestThread(),
                                 over, step.Total() / alone[i].Total());
  }
  std::cout << absl::StrFormat(
      "\nAt best %.1f times as fast on %d threads. In a step of 2%% or more, a thread gets at most "
      "%.2f times its share.\n",
      run_alone / run_shared, threads, worst);
  return absl::OkStatus();
}

}  // namespace
}  // namespace tenon::bench

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const absl::Status status = tenon::bench::Report(arguments);
  if (!status.ok()) std::cerr << "error: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
