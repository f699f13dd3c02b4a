#include "emulator.h"

#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <vector>

namespace emulator {

Position thread, block, threads, blocks;

namespace {

constexpr int kMostThreads = 512;
constexpr int kUsualShared = 48 << 10;
constexpr int kMostShared = 227 << 10;
constexpr int kGuard = 1 << 10;
constexpr size_t kStackBytes = 64 << 10;

struct Barrier {
  unsigned arrived;
  unsigned passed;
};

// Left uninitialised, so that only the pages in use take memory.
struct Block {
  ucontext_t coroutines[kMostThreads];
  alignas(16) char stacks[kMostThreads][kStackBytes];
  alignas(16) char shared[kGuard + kMostShared + kGuard];
  bool finished[kMostThreads];
  double offers[kMostThreads];
  const void* shares[kMostThreads];
  Barrier barrier, warp_barriers[kMostThreads / 32];
  unsigned made;  // the coroutines that have had a context
};

std::vector<std::unique_ptr<Block>> places;
Block* current;
ucontext_t scheduler;
Barrier grid_barrier;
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
    swapcontext(&current->coroutines[thread.x], &scheduler);
  }
}

void start() {
  running(running_arguments);
  current->finished[thread.x] = true;
  ++progress;
}

void make_thread(Block& place, unsigned t) {
  ucontext_t& coroutine = place.coroutines[t];
  if (t == place.made) getcontext(&place.coroutines[place.made++]);
  coroutine.uc_stack.ss_sp = place.stacks[t];
  coroutine.uc_stack.ss_size = kStackBytes;
  coroutine.uc_link = &scheduler;
  makecontext(&coroutine, start, 0);
  place.finished[t] = false;
}

void make_block(unsigned index, int shared_bytes) {
  if (index == places.size()) {
    places.emplace_back(new Block);
    places[index]->made = 0;
  }
  Block& place = *places[index];
  place.barrier = {};
  std::fill_n(place.warp_barriers, kMostThreads / 32, Barrier{});
  std::memset(place.shared, 0xff, shared_bytes + 2 * kGuard);
  for (unsigned t = 0; t < threads.x; ++t) make_thread(place, t);
}

// Gives each thread of the current block a turn, and returns whether any has more to do.
bool take_turns() {
  for (thread.x = 0; thread.x < threads.x; ++thread.x) {
    if (!current->finished[thread.x]) swapcontext(&scheduler, &current->coroutines[thread.x]);
  }
  return std::count(current->finished, current->finished + threads.x, false) > 0;
}

void run_blocks(unsigned first, unsigned count, int shared_bytes) {
  grid_barrier = {};
  for (unsigned i = 0; i < count; ++i) make_block(i, shared_bytes);
  for (bool more = true; more;) {
    const unsigned long long before = progress;
    more = false;
    for (unsigned i = 0; i < count; ++i) {
      block.x = first + i;
      current = places[i].get();
      if (take_turns()) more = true;
    }
    if (progress == before) throw std::logic_error("threads wait for others that have left");
  }
  for (unsigned i = 0; i < count; ++i) {
    const char* const shared = places[i]->shared;
    if (std::memcmp(shared, shared + kGuard + shared_bytes, kGuard) != 0) {
      throw std::logic_error("a block wrote outside its shared memory");
    }
  }
}

}  // namespace

void wait_for_block() { wait(current->barrier, threads.x); }
void wait_for_all_blocks() { wait(grid_barrier, blocks.x * threads.x); }

double exchange_in_warp(double value, int distance) {
  current->offers[thread.x] = value;
  wait(current->warp_barriers[thread.x / 32], 32);
  value = current->offers[thread.x ^ distance];
  wait(current->warp_barriers[thread.x / 32], 32);
  return value;
}

void gather_in_warp(const void* own, void* all, int bytes) {
  current->shares[thread.x] = own;
  wait(current->warp_barriers[thread.x / 32], 32);
  for (size_t lane = 0; lane < 32; ++lane)
    std::memcpy(static_cast<char*>(all) + lane * bytes,
                current->shares[thread.x - thread.x % 32 + lane], bytes);
  wait(current->warp_barriers[thread.x / 32], 32);
}

char* shared_memory() { return current->shared + kGuard; }

void run(Kernel kernel, const void* arguments, long long block_count, int thread_count,
         int shared_bytes, bool cooperative) {
  if (block_count < 1 || thread_count < 1 || thread_count > kMostThreads ||
      shared_bytes > (cooperative ? kMostShared : kUsualShared)) {
    throw std::logic_error("a GPU would refuse this launch");
  }
  running = kernel;
  running_arguments = arguments;
  blocks.x = static_cast<unsigned>(block_count);
  threads.x = thread_count;
  const unsigned at_once = cooperative ? blocks.x : 1;
  for (unsigned first = 0; first < blocks.x; first += at_once) {
    run_blocks(first, at_once, shared_bytes);
  }
}

}  // namespace emulator
