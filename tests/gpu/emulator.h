// Runs CUDA kernels on the host, one block after another and each thread as a coroutine, so that a
// machine without a GPU tests the tuned kernels' logic. It finds no races and says nothing of
// speed.
#pragma once

namespace emulator {

struct Position {
  unsigned x;
};
extern Position thread, block, threads, blocks;

void wait_for_block();
void wait_for_all_blocks();
double exchange_in_warp(double value, int distance);
// Gives each thread of the warp what all 32 have.
void gather_in_warp(const void* own, void* all, int bytes);
// Full of NaN at the start of each block.
char* shared_memory();

using Kernel = void (*)(const void* arguments);
// Throws if the launch is past a GPU's limits, or a block writes outside its shared memory.
// The blocks of a cooperative launch must have no static shared memory.
void run(Kernel kernel, const void* arguments, long long block_count, int thread_count,
         int shared_bytes, bool cooperative);

}  // namespace emulator
