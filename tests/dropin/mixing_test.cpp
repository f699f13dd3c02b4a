// Threads, shared and separate handles, every kind of stream, captures, replays and destruction,
// mixed at random, through ops and the drop-in. Each output must have the bits that the same call
// gives alone. It needs a GPU, or else the stand-in driver, which also records races.
//
// It uses only the shared libraries, so LD_LIBRARY_PATH can put another release under it.
#include <gtest/gtest.h>
#include <pthread.h>

#include <future>
#include <list>
#include <mutex>
#include <optional>
#include <random>
#include <thread>

#include "dnnshim/dnnshim.hpp"
#include "layer.h"
#include "support/driver.h"

namespace dnnshim::test {
namespace {

constexpr int kThreads = 4;
constexpr int kRounds = 20;
constexpr int kRepeats = 4;

struct Shape {
  int n, c, size;
  Dims dims() const { return {n, c, size, size}; }
};

bool on_stand_in() { return try_driver("standinDriverAllocations") != kNoSuchFunction; }

class Gate {
 public:
  Gate() { pthread_barrier_init(&barrier_, nullptr, kThreads); }
  ~Gate() { pthread_barrier_destroy(&barrier_); }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  // Waits for the other threads, and holds up the stream for a while. The stand-in needs no
  // holding.
  void pass() {
    void (*const hold)(void*) = [](void*) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    };
    if (pthread_barrier_wait(&barrier_) != 0)
      try_driver("cuLaunchHostFunc", stream.get(), hold, nullptr);
    pthread_barrier_wait(&barrier_);
  }

  const OwnStream stream;

 private:
  pthread_barrier_t barrier_{};
};

// One of each kind, and a lock for the threads that share them.
struct Handles {
  std::mutex mutex;
  Handle ops{"cuda"};
  DropInHandle drop_in;
};

class Worker {
 public:
  Worker(unsigned seed, const Shape& shape, const Handle& memory, Handles& shared)
      : random_(seed),
        shared_(shared),
        layer_(shape.n, shape.c, shape.size, 2),
        x_(memory, shape.dims()),
        w_(memory, {shape.c, shape.c, 3, 3}) {
    for (std::optional<OwnStream>& stream : streams_) stream.emplace();
    for (Array<float>* input : {&x_, &w_}) {
      std::vector<float> values(input->size());
      for (float& value : values) value = static_cast<float>(seed % 8 + below(64)) / 32;
      input->upload(values);
    }
    for (int call = 0; call < kCalls; ++call) {
      const Array<float> alone(memory, shape.dims());
      run(*own_, call, nullptr, alone);
      wanted_[call] = alone.download();
    }
    // Made ahead, since allocating and freeing would keep the threads apart.
    while (spare_.size() < size_t{8} * kRounds) {
      const Array<float>& array = spare_.emplace_back(memory, shape.dims());
      spoil(array, nullptr);
    }
    memory.synchronize();
  }

  // The threads begin each round together, and their streams wait at a gate until all have queued
  // some work. Otherwise the GPU would finish each call before the next.
  void work(Gate& gate) {
    use_primary_context();
    gate_ = gate.stream.get();
    for (int round = 0; round < kRounds; ++round) {
      gate.pass();
      try {
        for (int i = 0; i < 2; ++i) below(2) == 0 && !graphs_.empty() ? replay() : call_plainly();
        for (int i = 0; i < 2; ++i) change_something();
      } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
      }
    }
    graphs_.clear();
  }

  // Once the device is idle.
  int wrong_outputs() const {
    return static_cast<int>(std::count_if(
        outputs_.begin(), outputs_.end(),
        [&](const Output& output) { return output.array->download() != wanted_[output.call]; }));
  }
  size_t outputs() const { return outputs_.size(); }

 private:
  static constexpr int kCalls = 4;
  struct Output {
    int call;
    const Array<float>* array;
  };
  struct Captured {
    std::vector<Output> outputs;
    std::optional<Graph> graph;
    // Where it last ran. A stream of its own, since the others come and go.
    OwnStream last;
  };

  unsigned below(size_t limit) { return static_cast<unsigned>(random_() % limit); }
  Output new_output(int call) {
    used_.splice(used_.end(), spare_, spare_.begin());
    return {call, &used_.back()};
  }
  static void spoil(const Array<float>& array, dnnshimStream_t stream) {
    driver("cuMemsetD8Async", array.data(), 0xff, array.size() * sizeof(float), stream);
  }

  dnnshimStream_t any_stream() {
    const unsigned kind = below(5);
    dnnshimStream_t stream = kind < 2   ? streams_[kind]->get()
                             : kind < 4 ? per_thread_stream()
                                        : nullptr;
    follow(stream, gate_);
    return stream;
  }

  void run(Handles& handles, int call, dnnshimStream_t stream, const Array<float>& y) {
    const Tensor factors(w_.data(), x_.dims()[1]);
    handles.ops.set_stream(stream);
    cudnn_check(cudnnSetStream(handles.drop_in, stream));
    if (call == 0) handles.ops.run(conv(x_, w_, y, Options().pad(2).dilation(2).tf32()));
    if (call == 1) handles.ops.run(batchnorm_train(x_, factors, factors, y));
    if (call == 2) layer_.convolve(handles.drop_in, x_.data(), w_.data(), y.data());
    if (call == 3) layer_.normalise(handles.drop_in, x_.data(), w_.data(), y.data());
  }

  template <class Work>
  void with_handles(const Work& work) {
    if (below(2) == 0) return work(*own_);
    const std::lock_guard<std::mutex> lock(shared_.mutex);
    work(shared_);
  }

  void call_plainly() {
    for (int i = 0; i < 2; ++i) {
      const Output& output = outputs_.emplace_back(new_output(static_cast<int>(below(kCalls))));
      dnnshimStream_t stream = any_stream();
      with_handles([&](Handles& handles) {
        for (int repeat = 0; repeat < kRepeats; ++repeat)
          run(handles, output.call, stream, *output.array);
      });
    }
  }

  // Two calls, in a row or on two branches.
  void capture() {
    constexpr int kThreadLocal = 1;
    Captured& captured = graphs_.emplace_back();
    for (int i = 0; i < 2; ++i)
      captured.outputs.push_back(new_output(static_cast<int>(below(kCalls))));
    // Not the per-thread stream, whose capture the other threads' use of the legacy one would
    // spoil.
    dnnshimStream_t stream = streams_[below(2)]->get();
    const OwnStream branch;
    dnnshimStream_t second = below(2) == 0 ? stream : branch.get();
    with_handles([&](Handles& handles) {
      captured.graph.emplace(
          stream,
          [&] {
            if (second != stream) follow(second, stream);
            run(handles, captured.outputs[0].call, stream, *captured.outputs[0].array);
            run(handles, captured.outputs[1].call, second, *captured.outputs[1].array);
            if (second != stream) follow(stream, second);
          },
          kThreadLocal);
    });
  }

  void replay() {
    const Captured& captured = *std::next(graphs_.begin(), below(graphs_.size()));
    dnnshimStream_t stream = any_stream();
    follow(stream, captured.last.get());
    for (int repeat = 0; repeat < kRepeats; ++repeat) captured.graph->launch(stream);
    for (const Output& output : captured.outputs) {
      const Array<float>& copy = *outputs_.emplace_back(new_output(output.call)).array;
      driver("cuMemcpyDtoDAsync_v2", copy.data(), output.array->data(), copy.size() * sizeof(float),
             stream);
      // On the stand-in only the capture computes.
      if (!on_stand_in()) spoil(*output.array, stream);
    }
    follow(captured.last.get(), stream);
  }

  void change_something() {
    const unsigned kind = below(8);
    if (kind < 3) capture();
    if (kind == 3 || kind == 4) streams_[below(2)].emplace();
    if (kind == 5) own_.emplace();
    if (kind > 5 && !graphs_.empty())
      graphs_.erase(std::next(graphs_.begin(), below(graphs_.size())));
  }

  std::mt19937 random_;
  Handles& shared_;
  dnnshimStream_t gate_ = nullptr;
  std::optional<Handles> own_{std::in_place};
  std::optional<OwnStream> streams_[2];
  DropInLayer layer_;
  Array<float> x_, w_;
  std::vector<float> wanted_[kCalls];
  std::list<Array<float>> spare_, used_;
  std::vector<Output> outputs_;
  std::list<Captured> graphs_;
};

TEST(Mixing, EveryOutputIsThatOfTheCallAlone) {
  if (try_driver("cuInit", 0U) != 0) GTEST_SKIP() << "there is no GPU";
  try_driver("standinDriverBecome", 12040, 60);
  use_primary_context();
  // On a GPU, large enough for the calls to overlap.
  const Shape shape = on_stand_in() ? Shape{1, 2, 6} : Shape{8, 64, 36};
  for (unsigned seed = 0; seed < 3; ++seed) {
    const Handle memory("cuda");
    Handles shared;
    Gate gate;
    std::list<Worker> workers;
    for (unsigned i = 0; i < kThreads; ++i)
      workers.emplace_back(kThreads * seed + i, shape, memory, shared);
    std::vector<std::future<void>> threads;
    threads.reserve(kThreads);
    for (Worker& worker : workers)
      threads.push_back(std::async(std::launch::async, [&] { worker.work(gate); }));
    for (std::future<void>& thread : threads) thread.get();
    driver("cuCtxSynchronize");
    EXPECT_EQ(driver_faults(), "") << "seed " << seed;
    for (const Worker& worker : workers) {
      EXPECT_GT(worker.outputs(), 30U);
      EXPECT_EQ(worker.wrong_outputs(), 0) << "of " << worker.outputs() << ", with seed " << seed;
    }
  }
}

}  // namespace
}  // namespace dnnshim::test
