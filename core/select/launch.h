// One algorithm made ready for one problem. Operands that it cannot take where they are, because
// of their strides, dtype or spare bytes, are staged: copied through the workspace.
#ifndef TENON_CORE_SELECT_LAUNCH_H_
#define TENON_CORE_SELECT_LAUNCH_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/select/bound_op.h"
#include "core/select/copy.h"

namespace tenon {

class Launch {
 public:
  // The candidate need not be in the table, but must come from `op->Fit`.
  Launch(BoundOpPtr op, Candidate candidate, Threads threads);

  // `outputs` are the caller's layouts and spare bytes. Where one is not present(), the algorithm
  // chooses, and the caller must leave kSpareBytes after it. May be called again for new layouts.
  absl::Status Prepare(const Problem& problem, std::span<const View> outputs);

  // The views must match those that it was prepared for. `workspace` needs no alignment.
  absl::Status Run(std::span<const View> inputs, std::span<View> outputs, std::byte* workspace,
                   uint64_t draw = 0);

  Candidate candidate() const { return candidate_; }
  const Algorithm& algorithm() const { return *candidate_.algorithm; }
  // As the caller sees it.
  const Layout& output(size_t index) const { return caller_outputs_[index]; }
  // With room to align its start and to over-read its end.
  ByteCount workspace_bytes() const {
    return workspace_bytes_ == 0 ? 0 : workspace_bytes_ + kAlignment + kSpareBytes;
  }
  size_t copied_bytes() const { return staged_bytes_ + (seeded_ ? seed_.bytes() : 0); }

 private:
  struct Stage {
    size_t operand = 0;
    size_t offset = 0;
    Copy copy;
  };

  absl::Status PrepareKernelAndStages(const Problem& problem, std::span<const View> outputs);
  absl::Status RunKernelAndStages(std::span<const View> inputs, std::span<View> outputs,
                                  std::byte* workspace, uint64_t draw);
  absl::Status RunKernel(std::byte* workspace, uint64_t draw);
  bool KernelReads(size_t input) const;
  bool LacksRoom(const View& view) const;
  void Arrange(const Problem& problem, std::span<const View> outputs);
  absl::Status PlanStages(const Problem& problem, std::span<const View> outputs);
  absl::Status AddStage(std::vector<Stage>& stages, size_t operand, const Layout& staged,
                        const Layout& from, const Layout& to);
  absl::Status Seed(std::span<const View> inputs, const View& output);

  BoundOpPtr op_;
  Candidate candidate_;
  PackedWeightsPtr packed_;
  KernelResources resources_;
  std::unique_ptr<Kernel> kernel_;  // Null again once it was interrupted.

  Problem arranged_;
  bool nothing_to_do_ = false;
  bool sets_shapes_ = false;
  std::vector<Layout> caller_outputs_;
  std::vector<View> kernel_inputs_;
  std::vector<View> kernel_outputs_;
  std::vector<Stage> input_stages_;
  std::vector<Stage> output_stages_;
  ByteCount workspace_bytes_ = 0;
  size_t staged_bytes_ = 0;

  // Fills an output that the kernel updates: from this input, or else from the caller's output.
  std::optional<size_t> seed_input_;
  Copy seed_;
  bool seeded_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_SELECT_LAUNCH_H_
