#include "emulator.h"

#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace emulator {

Position thread, block, threads, blocks;

namespace {

constexpr int kMostThreads = 512;
constexpr int kMostShared = 48 << 10;
constexpr int kGuard = 1 << 10;
constexpr size_t kStackBytes = 64 << 10;

struct Barrier {
  unsigned arrived = 0;
  unsigned passed = 0;
};

ucontext_t scheduler, coroutines[kMostThreads];
alignas(16) char stacks[kMostThreads][kStackBytes];
alignas(16) char shared[kGuard + kMostShared + kGuard];
bool finished[kMostThreads];
double offers[kMostThreads];
Barrier block_barrier, warp_barriers[kMostThreads / 32];
unsigned long long progress = 0;
Kernel running;
const void* running_arguments;

void wait(Barrier& barrier, unsigned members) {
  ++progress;
  if (++barrier.arrived == members) {
    barrier = {0, barrier.passed + 1};
    return;
  }
  for (const unsigned passed = barrier.passed; barrier.passed == passed;) {
    swapcontext(&coroutines[thread.x], &scheduler);
  }
}

void start() {
  running(running_arguments);
  finished[thread.x] = true;
  ++progress;
}

void make_thread(unsigned t) {
  finished[t] = false;
  if (coroutines[t].uc_link == nullptr) getcontext(&coroutines[t]);
  coroutines[t].uc_stack.ss_sp = stacks[t];
  coroutines[t].uc_stack.ss_size = kStackBytes;
  coroutines[t].uc_link = &scheduler;
  makecontext(&coroutines[t], start, 0);
}

void run_block() {
  block_barrier = {};
  for (unsigned t = 0; t < threads.x; ++t) make_thread(t);
  while (!std::all_of(finished, finished + threads.x, [](bool done) { return done; })) {
    const unsigned long long before = progress;
    for (thread.x = 0; thread.x < threads.x; ++thread.x) {
      if (!finished[thread.x]) swapcontext(&scheduler, &coroutines[thread.x]);
    }
    if (progress == before) throw std::logic_error("threads wait for others that have left");
  }
}

}  // namespace

void wait_for_block() { wait(block_barrier, threads.x); }

double exchange_in_warp(double value, int distance) {
  offers[thread.x] = value;
  wait(warp_barriers[thread.x / 32], 32);
  value = offers[thread.x ^ distance];
  wait(warp_barriers[thread.x / 32], 32);
  return value;
}

char* shared_memory() { return shared + kGuard; }

void run(Kernel kernel, const void* arguments, long long block_count, int thread_count,
         int shared_bytes) {
  if (block_count < 1 || thread_count < 1 || thread_count > kMostThreads ||
      shared_bytes > kMostShared) {
    throw std::logic_error("a GPU would refuse this launch");
  }
  running = kernel;
  running_arguments = arguments;
  blocks.x = static_cast<unsigned>(block_count);
  threads.x = thread_count;
  for (block.x = 0; block.x < blocks.x; ++block.x) {
    std::memset(shared, 0xff, shared_bytes + 2 * kGuard);
    run_block();
    if (std::memcmp(shared, shared + kGuard + shared_bytes, kGuard) != 0) {
      throw std::logic_error("a block wrote outside its shared memory");
    }
  }
}

}  // namespace emulator
