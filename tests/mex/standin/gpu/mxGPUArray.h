// A stand-in for MATLAB's gpuArray calls, for tests only. The data is in the GPU's memory.
#pragma once

#include "mex.h"

struct mxGPUArray;
enum mxGPUInitialize { MX_GPU_DO_NOT_INITIALIZE };
constexpr int MX_GPU_SUCCESS = 0;

int mxInitGPU();
bool mxGPUIsValidGPUData(const mxArray* array);
const mxGPUArray* mxGPUCreateFromMxArray(const mxArray* array);
mxGPUArray* mxGPUCreateGPUArray(mwSize rank, const mwSize* extents, mxClassID type, mxComplexity,
                                mxGPUInitialize);
mxArray* mxGPUCreateMxArrayOnGPU(const mxGPUArray* array);
void mxGPUDestroyGPUArray(const mxGPUArray* array);

bool mxGPUIsSparse(const mxGPUArray* array);
mxClassID mxGPUGetClassID(const mxGPUArray* array);
mxComplexity mxGPUGetComplexity(const mxGPUArray* array);
void* mxGPUGetData(mxGPUArray* array);
const void* mxGPUGetDataReadOnly(const mxGPUArray* array);
// The caller frees the result with mxFree.
const mwSize* mxGPUGetDimensions(const mxGPUArray* array);
mwSize mxGPUGetNumberOfDimensions(const mxGPUArray* array);
