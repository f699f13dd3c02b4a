// Batch norm under mpirun, with unequal and empty parts, against one process with the whole batch.
#include <cmath>
#include <cstdio>
#include <random>

#include "group.h"

namespace {

using namespace dnnshim;
using Values = std::vector<double>;

constexpr int64_t kChannels = 8, kSide = 12, kSample = kChannels * kSide * kSide;

struct Results {
  Values y, dx, mean, invstd, running_mean, running_var, dscale, dshift;
};

// Data is of type T, and per-channel tensors of type Wide.
template <class T, class Wide>
class Layer {
 public:
  Layer(const Handle& handle, dnnshimTensorFormat_t format, const Values& x, const Values& dy)
      : handle_(handle),
        x_(data(x, format)),
        dy_(data(dy, format)),
        y_(data(x, format)),
        dx_(data(x, format)) {}

  void train(const dnnshimAllReduce_t& all_reduce) {
    handle_.run(batchnorm_train(x_, scale_, shift_, y_)
                    .saved(mean_, invstd_)
                    .running(running_mean_, running_var_)
                    .across(all_reduce));
  }
  void backward(const dnnshimAllReduce_t& all_reduce) {
    handle_.run(batchnorm_backward(x_, dy_, scale_, dx_, dscale_, dshift_)
                    .saved(mean_, invstd_)
                    .across(all_reduce));
    for (const Array<Wide>* own : {&dscale_, &dshift_}) {
      if (all_reduce.sum != nullptr)
        check(all_reduce.sum(all_reduce.user, own->data(), DataType<Wide>::value, kChannels,
                             handle_.stream()));
    }
  }
  Results results() const {
    return {read(y_),           read(dx_),     read(mean_),  read(invstd_), read(running_mean_),
            read(running_var_), read(dscale_), read(dshift_)};
  }

 private:
  Array<T> data(const Values& values, dnnshimTensorFormat_t format) const {
    const Dims dims{values.size() / kSample, kChannels, kSide, kSide};
    Array<T> array(handle_, dims, format);
    const Array<double> given(handle_, dims, values);
    handle_.run(copy(given, array));
    return array;
  }
  Array<Wide> channels(Wide value) const {
    return Array<Wide>(handle_, kChannels, std::vector<Wide>(kChannels, value));
  }
  Values read(const Tensor& tensor) const {
    const Array<double> wide(handle_, tensor.dims());
    handle_.run(copy(tensor, wide));
    return wide.download();
  }

  Handle handle_;
  Array<T> x_, dy_, y_, dx_;
  Array<Wide> scale_ = channels(2), shift_ = channels(1), mean_ = channels(0),
              invstd_ = channels(0), running_mean_ = channels(3), running_var_ = channels(4),
              dscale_ = channels(0), dshift_ = channels(0);
};

int failures = 0;

void expect_close(const char* name, const Values& got, const Values& wanted, size_t offset,
                  double tolerance) {
  double largest = 0, worst = 0;
  for (const double value : wanted) largest = std::max(largest, std::abs(value));
  for (size_t i = 0; i < got.size(); ++i) {
    const double error = std::abs(got[i] - wanted[offset + i]);
    if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
  }
  if (worst <= tolerance * largest) return;
  std::printf("%s is off by %g of %g, where %g is allowed\n", name, worst, largest, tolerance);
  ++failures;
}

dnnshimStatus_t broken(void* /*user*/, void* /*values*/, dnnshimDataType_t /*type*/,
                       size_t /*count*/, dnnshimStream_t /*stream*/) {
  return DNNSHIM_STATUS_EXECUTION_FAILED;
}

// Each process's values lie round a centre of its own, near `centre`.
template <class T, class Wide>
void compare(const digits::Group& group, const std::vector<size_t>& batches,
             dnnshimTensorFormat_t format, double centre, double tolerance) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every process needs the same data
  Values x, dy;
  size_t first = 0, count = 0;
  for (size_t rank = 0; rank < group.size; ++rank) {
    if (rank == group.rank)
      std::tie(first, count) = std::make_pair(x.size(), batches[rank % 3] * kSample);
    for (size_t i = 0; i < batches[rank % 3] * kSample; ++i) {
      x.push_back(centre + static_cast<double>(rank) + static_cast<double>(random() % 64) / 16);
      dy.push_back(static_cast<double>(random() % 64) / 32 - 0.75);
    }
  }
  const auto own = [&](const Values& all) {
    return Values(all.data() + first, all.data() + first + count);
  };
  Layer<T, Wide> whole(group.handle, format, x, dy), part(group.handle, format, own(x), own(dy));
  try {
    part.train({broken, nullptr});
    std::printf("a failed all-reduce went unnoticed\n");
    ++failures;
  } catch (const Error&) {
    expect_close("running_mean, after a failure", part.results().running_mean, Values(kChannels, 3),
                 0, 0);
    expect_close("running_var, after a failure", part.results().running_var, Values(kChannels, 4),
                 0, 0);
  }
  whole.train({});
  whole.backward({});
  part.train(group.all_reduce);
  part.backward(group.all_reduce);
  const Results wanted = whole.results(), got = part.results();
  expect_close("y", got.y, wanted.y, first, tolerance);
  expect_close("dx", got.dx, wanted.dx, first, tolerance);
  expect_close("mean", got.mean, wanted.mean, 0, tolerance);
  expect_close("invstd", got.invstd, wanted.invstd, 0, tolerance);
  expect_close("running_mean", got.running_mean, wanted.running_mean, 0, tolerance);
  expect_close("running_var", got.running_var, wanted.running_var, 0, tolerance);
  expect_close("dshift", got.dshift, wanted.dshift, 0, tolerance);
  // It moves with the last digit of the mean, times dshift.
  expect_close("dscale", got.dscale, wanted.dscale, 0, 30 * tolerance);
}

}  // namespace

int main() try {
  const std::unique_ptr<digits::Group> group = digits::join_group();
  for (const std::vector<size_t>& batches :
       {std::vector<size_t>{3, 1, 4}, std::vector<size_t>{5, 0, 2}}) {
    for (const dnnshimTensorFormat_t format : {DNNSHIM_TENSOR_NCHW, DNNSHIM_TENSOR_NHWC}) {
      compare<float, float>(*group, batches, format, 0, 2e-6);
      compare<Half, float>(*group, batches, format, 0, 1e-3);
      compare<double, double>(*group, batches, format, 0, 1e-13);
      // Far from 0, the tolerance is a few units in the last place of x. Sums of squares in x's
      // type would leave no digit.
      compare<float, float>(*group, batches, format, 8192, 1e-3);
      compare<double, double>(*group, batches, format, 1e9, 3e-7);
    }
  }
  if (group->rank == 0)
    std::printf("%zu processes on the %s, summing by %s\n", group->size, group->handle.info().name,
                group->way);
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
