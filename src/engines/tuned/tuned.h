// The tuned kernels, for ops that are bound by memory. Each family takes the common layouts in
// float32 and the half types, and leaves the rest to the plain kernels.
#pragma once

#include "engines/engine.h"
#include "engines/tuned/operand_args.h"
#include "runtime/cuda_device.h"

namespace dnnshim::impl::tuned {

// One fat binary each, so that a program loads only those that it uses.
enum class Family { channel, pool, depthwise, any_depthwise, any_pool, copy, layers };

// The shared memory that every GPU gives a block without being asked.
constexpr int kMostShared = 48 << 10;

// The largest launch whose blocks all run at once.
struct Room {
  int blocks, shared_bytes;
};

// Where the kernels run: a GPU, or a test's emulator.
class Gpu {
 public:
  virtual ~Gpu() = default;
  virtual int multiprocessors() const = 0;
  virtual Room room() const = 0;
  virtual const Rule& rule() const = 0;
  // Gives the launch its kernel. May refuse.
  virtual Launch prepare(Family family, const std::string& name, Launch launch) = 0;
  virtual void launch(const Launch& launch, const void* arguments, Stream stream) = 0;
  // False if its blocks cannot all run at once.
  virtual bool launch_cooperative(const Launch& launch, const void* arguments, Stream stream) = 0;
};

// For a normalised problem with elements. Best first, and empty if no tuned kernel takes it.
std::vector<Candidate> channel_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> global_average_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> stencil_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> conv_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> conv_gradient_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> group_gradient_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> double_pool_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> disjoint_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> separable_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> global_pool_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> pool_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> reduce_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> fold_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> copy_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> activation_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> arithmetic_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> dropout_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> lrn_candidates(const Problem& problem, Gpu& gpu);
std::vector<Candidate> sampler_candidates(const Problem& problem, Gpu& gpu);

// Leaves out those whose names are there already.
void append_new(std::vector<Candidate>& all, std::vector<Candidate> more);

// Whether pooling has one window for each channel, which is all of it.
bool is_global(const Problem& problem);

// Without its address.
Operand operand_of(const Layout& tensor);

// Whether an int can count each tensor's elements and offsets, with a block's worth to spare.
bool has_narrow_offsets(const Problem& problem);

// The first of those that the table has for the op and that takes the problem.
std::vector<Candidate> candidates(const Problem& problem, Gpu& gpu);

// False where only timing can tell whether those or cuDNN are faster.
bool beats_cudnn(const Problem& problem, const Rule& rule);
bool conv_beats_cudnn(const Problem& problem, const Rule& rule);
bool pool_beats_cudnn(const Problem& problem, const Rule& rule);

}  // namespace dnnshim::impl::tuned
