// The binary layout of DLPack's tensor, which is the same in every release, so that the library
// builds without DLPack's header. This takes its place for dnnshim/dlpack.h.
#pragma once

#include <cstdint>

#define DLPACK_MAJOR_VERSION 1

struct DLTensor {
  void* data;
  struct {
    int32_t device_type;
    int32_t device_id;
  } device;
  int32_t ndim;
  struct {
    uint8_t code;
    uint8_t bits;
    uint16_t lanes;
  } dtype;
  int64_t* shape;
  int64_t* strides;  // null: packed, last axis innermost
  uint64_t byte_offset;
};
