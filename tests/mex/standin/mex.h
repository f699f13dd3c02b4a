// A stand-in for the few of MATLAB's calls that the backend makes, for tests only.
#pragma once

#include <cstddef>

struct mxArray;
using mwSize = size_t;
enum mxClassID { mxCHAR_CLASS = 4, mxDOUBLE_CLASS = 6, mxSINGLE_CLASS = 7, mxINT32_CLASS = 12 };
enum mxComplexity { mxREAL, mxCOMPLEX };

mxArray* mxCreateNumericArray(mwSize rank, const mwSize* extents, mxClassID type, mxComplexity);
void mxDestroyArray(mxArray* array);
void mxFree(void* memory);

bool mxIsChar(const mxArray* array);
bool mxIsClass(const mxArray* array, const char* name);
bool mxIsComplex(const mxArray* array);
bool mxIsDouble(const mxArray* array);
bool mxIsNumeric(const mxArray* array);
bool mxIsSparse(const mxArray* array);
mxClassID mxGetClassID(const mxArray* array);
const char* mxGetClassName(const mxArray* array);
void* mxGetData(const mxArray* array);
const mwSize* mxGetDimensions(const mxArray* array);
size_t mxGetM(const mxArray* array);
mwSize mxGetNumberOfDimensions(const mxArray* array);
size_t mxGetNumberOfElements(const mxArray* array);
int mxGetString(const mxArray* array, char* buffer, mwSize size);

int mexAtExit(void (*handler)());
// Leaves by longjmp, which runs no destructor.
void mexErrMsgIdAndTxt(const char* identifier, const char* format, ...);
const char* mexFunctionName();
int mexPrintf(const char* format, ...);
