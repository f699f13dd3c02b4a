// Setting and reading tensor and filter descriptors.
#include "dropin/descriptors.h"

using namespace dnnshim::dropin;

namespace {

// Checks the values as the dialect does, and lays them out packed.
dnnshimTensor_t described(int type, int format, int rank, const int* dims) {
  check_enum("data type", type, kLastDataType);
  check_enum("format", format, kLastTensorFormat);
  const int major = major_of(dialect());
  const int least = major < 9 ? 3 : 2;
  if (rank < least) reject("the rank is ", rank, "; cuDNN ", major, " needs at least ", least);
  const Wide wide(dims, rank, "the extents");
  if (*std::min_element(dims, dims + rank) < 1) {
    reject("the extents are ", extents_text(wide.values, rank), "; each must be at least 1");
  }
  dnnshimTensor_t tensor = packed_tensor(
      DNNSHIM_DATA_FLOAT, format == dnn::TENSOR_NHWC ? DNNSHIM_TENSOR_NHWC : DNNSHIM_TENSOR_NCHW,
      rank, wide.values);
  tensor.type = static_cast<dnnshimDataType_t>(type);
  return tensor;
}

void set_packed(void* descriptor, int format, int type, int rank, const int* dims) {
  Tensor& own = to_change<Tensor>(descriptor);
  own.tensor = described(type, format, rank, dims);
  own.vectorised = format == kVectorFormat;
}

void set_strided(void* descriptor, int type, int rank, const int* dims, const int* strides) {
  Tensor& own = to_change<Tensor>(descriptor);
  dnnshimTensor_t tensor = described(type, dnn::TENSOR_NCHW, rank, dims);
  std::copy_n(&need(strides, "the array of strides"), rank, tensor.strides);
  for (int i = 0; i < rank; ++i) {
    if (strides[i] == 0 && dims[i] > 1)
      reject("axis ", i, " has extent ", dims[i], " and stride 0");
  }
  check_size(Type::f64, rank, tensor.dims, tensor.strides, "the tensor");
  own.tensor = tensor;
  own.vectorised = false;
}

void set_filter(void* descriptor, int type, int format, int rank, const int* dims) {
  Filter& own = to_change<Filter>(descriptor);
  if (rank < 3) reject("the rank is ", rank, "; a filter needs at least 3");
  own.tensor = described(type, format, rank, dims);
  own.format = format == dnn::TENSOR_NHWC ? DNNSHIM_TENSOR_NHWC : DNNSHIM_TENSOR_NCHW;
  own.vectorised = format == kVectorFormat;
}

// Only the installed cuDNN knows the strides of a vectorised tensor.
const dnnshimTensor_t& to_read(void* descriptor) {
  if (as<Tensor>(descriptor).vectorised) throw PassOn();
  return as<Tensor>(descriptor).tensor;
}

size_t size_in_bytes(const dnnshimTensor_t& tensor) {
  return tensor.rank > 0 ? span_bytes(tensor) : 0;
}

const dnnshimTensor_t& read_filter(void* descriptor, int* type, int* format) {
  const Filter& own = as<Filter>(descriptor);
  give(type, own.tensor.type);
  give(format, own.vectorised ? kVectorFormat : static_cast<int>(own.format));
  return own.tensor;
}

}  // namespace

int ours_CreateTensorDescriptor(void** tensorDesc) {
  return create_descriptor<Tensor>(__func__, tensorDesc);
}

int ours_DestroyTensorDescriptor(void* tensorDesc) {
  return destroy_descriptor<Tensor>(tensorDesc);
}

int ours_SetTensor4dDescriptor(void* tensorDesc, int format, int dataType, int n, int c, int h,
                               int w) {
  return entry(__func__, [&] {
    const int dims[] = {n, c, h, w};
    set_packed(tensorDesc, format, dataType, 4, dims);
  });
}

int ours_SetTensor4dDescriptorEx(void* tensorDesc, int dataType, int n, int c, int h, int w,
                                 int nStride, int cStride, int hStride, int wStride) {
  return entry(__func__, [&] {
    const int dims[] = {n, c, h, w};
    const int strides[] = {nStride, cStride, hStride, wStride};
    set_strided(tensorDesc, dataType, 4, dims, strides);
  });
}

int ours_SetTensorNdDescriptor(void* tensorDesc, int dataType, int nbDims, const int* dimA,
                               const int* strideA) {
  return entry(__func__, [&] { set_strided(tensorDesc, dataType, nbDims, dimA, strideA); });
}

int ours_SetTensorNdDescriptorEx(void* tensorDesc, int format, int dataType, int nbDims,
                                 const int* dimA) {
  return entry(__func__, [&] { set_packed(tensorDesc, format, dataType, nbDims, dimA); });
}

int ours_GetTensor4dDescriptor(void* tensorDesc, int* dataType, int* n, int* c, int* h, int* w,
                               int* nStride, int* cStride, int* hStride, int* wStride) {
  return entry(__func__, [&] {
    const dnnshimTensor_t& tensor = to_read(tensorDesc);
    give_ints({nStride, cStride, hStride, wStride}, tensor.strides);
    give_ints({n, c, h, w}, tensor.dims);
    give(dataType, tensor.type);
  });
}

int ours_GetTensorNdDescriptor(void* tensorDesc, int nbDimsRequested, int* dataType, int* nbDims,
                               int* dimA, int* strideA) {
  return entry(__func__, [&] {
    const dnnshimTensor_t& tensor = to_read(tensorDesc);
    give_ints(strideA, nbDimsRequested, tensor.strides, tensor.rank);
    give_ints(dimA, nbDimsRequested, tensor.dims, tensor.rank);
    give(nbDims, tensor.rank);
    give(dataType, tensor.type);
  });
}

int ours_GetTensorSizeInBytes(void* tensorDesc, size_t* size) {
  return entry(__func__,
               [&] { need(size, "size") = size_in_bytes(computable(tensorDesc)->tensor); });
}

int ours_CreateFilterDescriptor(void** filterDesc) {
  return create_descriptor<Filter>(__func__, filterDesc);
}

int ours_DestroyFilterDescriptor(void* filterDesc) {
  return destroy_descriptor<Filter>(filterDesc);
}

int ours_SetFilter4dDescriptor(void* filterDesc, int dataType, int format, int k, int c, int h,
                               int w) {
  return entry(__func__, [&] {
    const int dims[] = {k, c, h, w};
    set_filter(filterDesc, dataType, format, 4, dims);
  });
}

int ours_SetFilterNdDescriptor(void* filterDesc, int dataType, int format, int nbDims,
                               const int* filterDimA) {
  return entry(__func__, [&] { set_filter(filterDesc, dataType, format, nbDims, filterDimA); });
}

int ours_GetFilter4dDescriptor(void* filterDesc, int* dataType, int* format, int* k, int* c, int* h,
                               int* w) {
  return entry(__func__, [&] {
    give_ints({k, c, h, w}, read_filter(filterDesc, dataType, format).dims);
  });
}

int ours_GetFilterNdDescriptor(void* filterDesc, int nbDimsRequested, int* dataType, int* format,
                               int* nbDims, int* filterDimA) {
  return entry(__func__, [&] {
    const dnnshimTensor_t& tensor = read_filter(filterDesc, dataType, format);
    give_ints(filterDimA, nbDimsRequested, tensor.dims, tensor.rank);
    give(nbDims, tensor.rank);
  });
}

int ours_GetFilterSizeInBytes(void* filterDesc, size_t* size) {
  return entry(__func__,
               [&] { need(size, "size") = size_in_bytes(computable<Filter>(filterDesc)->tensor); });
}
