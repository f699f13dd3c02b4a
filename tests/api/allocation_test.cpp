// Each allocation of a few ops is made to fail in turn.
#include <cstdlib>

#include "every_version.h"

namespace {

long allocations_left = -1;  // the one that finds 0 fails
long live_allocations = 0;

}  // namespace

// Visible, so that the C++ runtime and the stand-ins use them too.
#pragma GCC visibility push(default)
void* operator new(size_t bytes, const std::nothrow_t&) noexcept {
  if (allocations_left >= 0 && allocations_left-- == 0) return nullptr;
  ++live_allocations;
  return std::malloc(bytes + (bytes == 0 ? 1 : 0));
}
void* operator new(size_t bytes) {
  void* const memory = operator new(bytes, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept {
  if (memory != nullptr) --live_allocations;
  std::free(memory);
}
void operator delete(void* memory, size_t) noexcept { operator delete(memory); }
#pragma GCC visibility pop

namespace dnnshim::test {
namespace {

// A grouped, dilated convolution with a bias and a ReLU, which old versions lower the most; then
// pooling through a plan, and batch norm.
class Network {
 public:
  explicit Network(dnnshimHandle_t handle) : handle_(handle) {}

  // Allocates only inside the library.
  dnnshimStatus_t run() {
    std::fill(z_.begin(), z_.end(), kNan);
    dnnshimPlan_t plan = nullptr;
    const char* text = nullptr;
    const dnnshimOp_t ops[] = {conv_.c(), pool_.c(), norm_.c()};
    dnnshimStatus_t status = dnnshimRun(handle_, &ops[0]);
    if (status == 0) status = dnnshimCreatePlan(handle_, &ops[1], &plan);
    if (status == 0) status = dnnshimDescribePlan(plan, &text);
    if (status == 0) status = dnnshimRunPlan(plan, nullptr, 0);
    if (status == 0) status = dnnshimRun(handle_, &ops[2]);
    dnnshimDestroyPlan(plan);
    return status;
  }

  void expect_right() const {
    EXPECT_CLOSE(y_, 0, 7, 10, 10);
    EXPECT_CLOSE(z_, -0.6F, 0.6F);
  }

 private:
  dnnshimHandle_t handle_;
  Floats x_{1, 2, 3, 4, 5, 6, 7, 8}, w_{1, 10, 1, -1}, b_{-35, 12};
  Floats y_ = Floats(4), pooled_ = Floats(2), z_ = Floats(2);
  Op conv_ = conv(Tensor(x_.data(), {1, 2, 4}), Tensor(w_.data(), {2, 1, 2}),
                  Tensor(y_.data(), {1, 2, 2}), Options().groups(2).dilation(2))
                 .bias(vector(b_))
                 .relu();
  Op pool_ = maxpool(row(y_), row(pooled_), Options().window(3).stride(2).pad_ends(1, 0));
  Op norm_ = batchnorm_train(row(pooled_), {}, {}, row(z_), Options().epsilon(4));
};

class Allocations : public testing::TestWithParam<const char*> {
 protected:
  // `arm` makes step number n fail, and `disarm` says whether the network got that far.
  void fail_each_step(bool tune, const std::function<void(const Handle&, int)>& arm,
                      const std::function<bool(dnnshimStatus_t)>& disarm) {
    const long objects = cudnn.live_objects();
    int step = 0;
    for (bool reached = true; reached && !HasFailure(); ++step) {
      const long before = live_allocations;
      {
        const Handle handle = cudnn.handle();
        handle.set(DNNSHIM_SETTING_TUNE, tune ? 1 : 0);
        Network network(handle);
        arm(handle, step);
        const dnnshimStatus_t status = network.run();
        reached = disarm(status);
        // Tuning and the CPU's fast path do without the memory that they cannot have.
        if (status == DNNSHIM_STATUS_SUCCESS) {
          network.expect_right();
        } else {
          EXPECT_FAILS(status, ALLOC_FAILED, "dnnshim") << "step " << step;
        }
        ASSERT_OK(network.run()) << "step " << step;
        network.expect_right();
      }
      const long after = live_allocations;
      // The first network also fills what lasts as long as the process.
      if (step > 0) {
        EXPECT_EQ(after, before) << "step " << step;
      }
      EXPECT_EQ(cudnn.live_objects(), objects) << "step " << step;
    }
    EXPECT_GT(step, 1);
  }

  Standin cudnn{GetParam()};
};

TEST_P(Allocations, OfHostMemoryMayFail) {
  // The time grows with the square of the steps, so only the version that lowers least also tunes.
  fail_each_step(
      cudnn.version() >= 90000, [](const Handle&, int step) { allocations_left = step; },
      [](dnnshimStatus_t) { return std::exchange(allocations_left, -1) < 0; });
}

TEST_P(Allocations, ByTheCallersAllocatorMayFail) {
  CountingAllocator allocator{Handle("cpu")};
  const auto arm = [&](const Handle& handle, int step) {
    EXPECT_EQ(allocator.live_bytes, 0U);
    allocator.calls = 0;
    allocator.failing_call = step;
    handle.set_allocator(allocator.callbacks());
  };
  for (const bool tune : {false, true}) {
    fail_each_step(tune, arm, [&](dnnshimStatus_t) {
      return allocator.calls > std::exchange(allocator.failing_call, -1);
    });
  }
}

TEST_P(Allocations, OfCudnnObjectsMayFail) {
  fail_each_step(
      false, [&](const Handle&, int step) { cudnn.fail("create", step, 1, cudnn.alloc_failed()); },
      [&](dnnshimStatus_t status) {
        cudnn.fail(nullptr, 0, 0, 0);
        return status != DNNSHIM_STATUS_SUCCESS;
      });
}

// The most lowering, the least, and the later statuses. The others would only add time.
INSTANTIATE_TEST_SUITE_P(On, Allocations, testing::Values("4.0", "7.6", "9.2"), version_name);

TEST(Creation, FailsCleanlyWithoutMemory) {
  dnnshimHandle_t handle = nullptr;
  dnnshimStatus_t status = DNNSHIM_STATUS_ALLOC_FAILED;
  int step = 0;
  for (; status == DNNSHIM_STATUS_ALLOC_FAILED; ++step) {
    ASSERT_EQ(handle, nullptr);
    const long before = live_allocations;
    allocations_left = step;
    status = dnnshimCreateOnDevice(&handle, "cpu");
    dnnshimDestroy(handle);
    allocations_left = -1;
    ASSERT_EQ(live_allocations, before);
  }
  EXPECT_OK(status);
  EXPECT_GT(step, 1);

  dnnshimTensorDescriptor_t desc = nullptr;
  allocations_left = 0;
  status = dnnshimCreateTensorDescriptor(&desc);
  EXPECT_FAILS(status, ALLOC_FAILED, "out of host memory");
  EXPECT_EQ(desc, nullptr);
}

}  // namespace
}  // namespace dnnshim::test
