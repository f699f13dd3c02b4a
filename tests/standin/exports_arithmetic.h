// Part of exports.cpp: local normalisation, the spatial transformer, arithmetic and reductions.
#pragma once

#include "entry.h"
#include "layout.h"
#include "operations.h"
#include "values.h"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace standin {

STANDIN_EXPORT int cudnnCreateLRNDescriptor(Lrn** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnDestroyLRNDescriptor(Lrn* d) { return destroy(__func__, d); }

STANDIN_EXPORT int cudnnSetLRNDescriptor(Lrn* d, unsigned size, double alpha, double beta,
                                         double k) {
  return call(__func__, [&] {
    bad_param_if(size < 1 || size > 16 || k < 1e-5 || beta < 0.01, "a constant is out of range");
    present(d) = {true, static_cast<int>(size), alpha, beta, k};
  });
}

STANDIN_EXPORT int cudnnLRNCrossChannelForward(Handle* handle, Lrn* lrn, int /*mode*/,
                                               const void* alpha, Tensor* x, const void* x_data,
                                               const void* beta, Tensor* y, void* y_data) {
  return call(__func__, handle, [&] {
    normalise(usable(lrn), true, {alpha, beta}, {x, x_data}, nullptr, nullptr, {y, y_data},
              nullptr);
  });
}

// The documents say that it reads y, so here that must at least be another tensor than x.
STANDIN_EXPORT int cudnnLRNCrossChannelBackward(Handle* handle, Lrn* lrn, int /*mode*/,
                                                const void* alpha, Tensor* /*y*/,
                                                const void* y_data, Tensor* /*dy*/,
                                                const void* dy_data, Tensor* x, const void* x_data,
                                                const void* beta, Tensor* dx, void* dx_data) {
  return call(__func__, handle, [&] {
    bad_param_if(y_data == nullptr || y_data == x_data, "y is not the output");
    normalise(usable(lrn), true, {alpha, beta}, {x, x_data}, nullptr, dy_data, {dx, dx_data},
              nullptr);
  });
}

inline void use_temporaries(const Tensor* like, void* first, void* second) {
  for (void* temporary : {first, second})
    scribble(temporary, element_count(usable(like)) * element_size(like->type));
}

STANDIN_EXPORT int cudnnDivisiveNormalizationForward(Handle* handle, Lrn* lrn, int /*mode*/,
                                                     const void* alpha, Tensor* x,
                                                     const void* x_data, const void* means,
                                                     void* temp, void* temp2, const void* beta,
                                                     Tensor* y, void* y_data) {
  return call(__func__, handle, [&] {
    use_temporaries(x, temp, temp2);
    normalise(usable(lrn), false, {alpha, beta}, {x, x_data}, means, nullptr, {y, y_data}, nullptr);
  });
}

STANDIN_EXPORT int cudnnDivisiveNormalizationBackward(Handle* handle, Lrn* lrn, int /*mode*/,
                                                      const void* alpha, Tensor* x,
                                                      const void* x_data, const void* means,
                                                      const void* dy, void* temp, void* temp2,
                                                      const void* beta, Tensor* dx, void* dx_data,
                                                      void* dmeans) {
  return call(__func__, handle, [&] {
    use_temporaries(x, temp, temp2);
    normalise(usable(lrn), false, {alpha, beta}, {x, x_data}, means, dy, {dx, dx_data}, dmeans);
  });
}

#if STANDIN_MAJOR >= 5
STANDIN_EXPORT int cudnnCreateSpatialTransformerDescriptor(Filter** d) {
  return create(__func__, d);
}
STANDIN_EXPORT int cudnnDestroySpatialTransformerDescriptor(Filter* d) {
  return destroy(__func__, d);
}

STANDIN_EXPORT int cudnnSetSpatialTransformerNdDescriptor(Filter* d, int /*sampler*/, int type,
                                                          int rank, const int* extent) {
  return call(__func__, [&] {
    unsupported_if(rank != 4, "the rank is not 4");
    set_filter(present(d), type, kChannelsFirst, rank, extent);
  });
}

STANDIN_EXPORT int cudnnSpatialTfGridGeneratorForward(Handle* handle, Filter* d, const void* theta,
                                                      void* grid) {
  return call(__func__, handle, [&] { make_grid(usable(d), theta, grid); });
}

STANDIN_EXPORT int cudnnSpatialTfGridGeneratorBackward(Handle* handle, Filter* d, const void* dgrid,
                                                       void* dtheta) {
  return call(__func__, handle, [&] { grid_backward(usable(d), dgrid, dtheta); });
}

STANDIN_EXPORT int cudnnSpatialTfSamplerForward(Handle* handle, Filter* d, const void* alpha,
                                                Tensor* x, const void* x_data, const void* grid,
                                                const void* beta, Tensor* y, void* y_data) {
  return call(__func__, handle, [&] {
    sample_grid(usable(d), {alpha, beta}, {x, x_data}, grid, {y, y_data});
  });
}

STANDIN_EXPORT int cudnnCreateOpTensorDescriptor(Operator** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnDestroyOpTensorDescriptor(Operator* d) { return destroy(__func__, d); }

STANDIN_EXPORT int cudnnSetOpTensorDescriptor(Operator* d, int op, int /*type*/, int nan) {
  return call(__func__, [&] {
    bad_param_if(op < 0 || op > std::min(STANDIN_MAJOR - 2, 5), "this version has no such op");
    present(d) = {true, op, nan};
  });
}

STANDIN_EXPORT int cudnnOpTensor(Handle* handle, Operator* d, const void* a_gain, Tensor* a,
                                 const void* a_data, const void* b_gain, Tensor* b,
                                 const void* b_data, const void* beta, Tensor* c, void* c_data) {
  return call(__func__, handle, [&] {
    operate(usable(d), a_gain, {a, a_data}, b_gain, {b, b_data}, beta, {c, c_data});
  });
}
#endif

#if STANDIN_MAJOR >= 6
STANDIN_EXPORT int cudnnCreateReduceTensorDescriptor(Operator** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnDestroyReduceTensorDescriptor(Operator* d) { return destroy(__func__, d); }

STANDIN_EXPORT int cudnnSetReduceTensorDescriptor(Operator* d, int op, int /*type*/, int nan,
                                                  int indices, int /*index_type*/) {
  return call(__func__, [&] {
    bad_param_if(op < 0 || op > (STANDIN_MAJOR > 6 ? 8 : 7), "this version has no such op");
    present(d) = {true, op, nan, indices != 0};
  });
}

STANDIN_EXPORT int cudnnGetReductionWorkspaceSize(Handle* handle, Operator* /*d*/, Tensor* a,
                                                  Tensor* c, size_t* bytes) {
  return call(__func__, handle,
              [&] { present(bytes) = reduction_workspace(usable(a), usable(c)); });
}

STANDIN_EXPORT int cudnnReduceTensor(Handle* handle, Operator* d, void* indices, size_t index_bytes,
                                     void* workspace, size_t bytes, const void* alpha, Tensor* a,
                                     const void* a_data, const void* beta, Tensor* c,
                                     void* c_data) {
  return call(__func__, handle, [&] {
    reduce(usable(d), {indices, index_bytes}, {workspace, bytes}, {alpha, beta}, {a, a_data},
           {c, c_data});
  });
}
#endif

}  // namespace standin
// NOLINTEND(misc-definitions-in-headers)
