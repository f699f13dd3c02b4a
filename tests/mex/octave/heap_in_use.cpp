// BYTES = heap_in_use(): what malloc has given out and not had back.
#include <malloc.h>

#include "dnnshim/mex.hpp"

extern "C" DNNSHIM_API void mexFunction(int nlhs, mxArray* plhs[], int, const mxArray*[]) {
  dnnshim::mex::invoke(nlhs, plhs, [](dnnshim::mex::Call& call) {
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
#else
    const struct mallinfo heap = mallinfo();
#endif
    *call.output(0, {1, 1}).modify<double>() = static_cast<double>(heap.uordblks + heap.hblkhd);
  });
}
