// Checks on public tensors, whose rank may be higher than a Layout's.
#include <cstdlib>

#include "api/request.h"
#include "core/checked.h"

namespace dnnshim::impl {
namespace {

void check_rank(int rank) {
  if (rank < 1 || rank > DNNSHIM_DIM_MAX) {
    reject("the rank is ", rank, "; it must be from 1 to ", DNNSHIM_DIM_MAX);
  }
}

}  // namespace

Type type_from(dnnshimDataType_t type) {
  switch (type) {
    case DNNSHIM_DATA_FLOAT: return Type::f32;
    case DNNSHIM_DATA_DOUBLE: return Type::f64;
    case DNNSHIM_DATA_HALF: return Type::f16;
    case DNNSHIM_DATA_BFLOAT16: return Type::bf16;
    default:
      reject("data type ", static_cast<int>(type),
             " is unknown here; use DNNSHIM_DATA_FLOAT, _DOUBLE, _HALF or _BFLOAT16");
  }
}

Type element_type_from(dnnshimDataType_t type) {
  return type == DNNSHIM_DATA_INT32   ? Type::i32
         : type == DNNSHIM_DATA_INT64 ? Type::i64
                                      : type_from(type);
}

void check_tensor(const dnnshimTensor_t& tensor) {
  check_rank(tensor.rank);
  check_size(element_type_from(tensor.type), tensor.rank, tensor.dims, tensor.strides,
             "the tensor");
}

dnnshimTensor_t packed_tensor(dnnshimDataType_t type, dnnshimTensorFormat_t format, int rank,
                              const int64_t* dims) {
  check_rank(rank);
  if (format != DNNSHIM_TENSOR_NCHW && format != DNNSHIM_TENSOR_NHWC) {
    reject("format ", static_cast<int>(format), " is unknown; use DNNSHIM_TENSOR_NCHW or _NHWC");
  }
  dnnshimTensor_t tensor{nullptr, type, rank, {}, {}};
  std::copy_n(&need(dims, "the array of extents"), rank, tensor.dims);
  check_tensor(tensor);
  packed_strides(rank, dims, static_cast<Format>(format), tensor.strides);
  return tensor;
}

Layout as_per_channel(const Layout& given, const Layout& wanted, const char* name) {
  check_size(given, name);
  Layout out = wanted;
  out.type = given.type;
  out.alignment = given.alignment;
  int axes[kMaxRank];
  int count = 0;
  for (int i = 0; i < given.rank; ++i) {
    if (given.dims[i] != 1) axes[count++] = i;
  }
  if (count == 1 && given.dims[axes[0]] == wanted.count()) {
    for (int64_t& stride : out.strides) stride *= wanted.count() > 0 ? given.strides[axes[0]] : 1;
    return out;
  }
  int matched = 0;
  bool fits = true;
  for (int i = 0; i < wanted.rank && fits; ++i) {
    if (wanted.dims[i] == 1) continue;
    fits = matched < count && given.dims[axes[matched]] == wanted.dims[i];
    if (fits) out.strides[i] = given.strides[axes[matched++]];
  }
  if (!fits || matched != count) {
    reject(name, " has shape ", shape_text(given), ", but needs ", wanted.count(),
           " values, as a vector or as ", shape_text(wanted));
  }
  return out;
}

int64_t span_bytes(const dnnshimTensor_t& tensor) {
  int64_t span = 1;
  for (int i = 0; i < tensor.rank; ++i) {
    if (tensor.dims[i] == 0) return 0;
    if (tensor.dims[i] > 1) span += (tensor.dims[i] - 1) * std::abs(tensor.strides[i]);
  }
  return span * size_of(element_type_from(tensor.type));
}

}  // namespace dnnshim::impl
