// Part of exports.cpp: dropout's descriptor, recurrent networks and CTC loss.
#pragma once

#include <tuple>

#include "ctc.h"
#include "entry.h"
#include "layout.h"
#include "rnn.h"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace standin {

template <class Change>
int change_rnn(const char* function, Rnn* rnn, const Change& change) {
  return call(function, [&] {
    Rnn wanted = usable(rnn);
    change(wanted);
    set_rnn(*rnn, wanted);
  });
}

STANDIN_EXPORT int cudnnCreateDropoutDescriptor(Dropout** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnDestroyDropoutDescriptor(Dropout* d) { return destroy(__func__, d); }
STANDIN_EXPORT int cudnnCreateRNNDescriptor(Rnn** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnDestroyRNNDescriptor(Rnn* d) { return destroy(__func__, d); }

STANDIN_EXPORT int cudnnDropoutGetStatesSize(Handle* handle, size_t* bytes) {
  return call(__func__, handle, [&] { present(bytes) = kDropoutBytes; });
}

STANDIN_EXPORT int cudnnSetDropoutDescriptor(Dropout* d, Handle* handle, float probability,
                                             void* states, size_t bytes, unsigned long long seed) {
  return call(__func__, handle,
              [&] { set_dropout(present(d), probability, states, bytes, &seed); });
}

#if STANDIN_MAJOR <= 6
STANDIN_EXPORT int cudnnSetRNNDescriptor(Rnn* d, int hidden, int layers, Dropout* dropout,
                                         int skips, int direction, int cell, int type) {
  return call(__func__, [&] {
    set_rnn(present(d),
            {false, 0, cell, direction + 1, skips, hidden, layers, dropout, type, hidden});
  });
}
#endif

#if STANDIN_MAJOR >= 6 && STANDIN_MAJOR <= 8
STANDIN_EXPORT int cudnnSetRNNDescriptor_v6(Handle* handle, Rnn* d, int hidden, int layers,
                                            Dropout* dropout, int skips, int direction, int cell,
                                            int algorithm, int type) {
  return call(__func__, handle, [&] {
    set_rnn(present(d),
            {false, algorithm, cell, direction + 1, skips, hidden, layers, dropout, type, hidden});
  });
}
#endif

#if STANDIN_MAJOR == 7
STANDIN_EXPORT int cudnnSetRNNDescriptor(Handle* handle, Rnn* d, int hidden, int layers,
                                         Dropout* dropout, int skips, int direction, int cell,
                                         int algorithm, int type) {
  return cudnnSetRNNDescriptor_v6(handle, d, hidden, layers, dropout, skips, direction, cell,
                                  algorithm, type);
}
#endif

#if STANDIN_MAJOR <= 8
inline size_t room_of(const Filter* w) { return element_count(usable(w)) * element_size(w->type); }

STANDIN_EXPORT int cudnnGetRNNParamsSize(Handle* handle, Rnn* d, const Tensor* x, size_t* bytes,
                                         int) {
  return call(__func__, handle,
              [&] { present(bytes) = weight_bytes(usable(d), packed_steps(1, &x)); });
}

STANDIN_EXPORT int cudnnGetRNNWorkspaceSize(Handle* handle, Rnn* d, int steps, const Tensor** x,
                                            size_t* bytes) {
  return call(__func__, handle,
              [&] { present(bytes) = workspace_bytes(usable(d), packed_steps(steps, x)); });
}

STANDIN_EXPORT int cudnnGetRNNTrainingReserveSize(Handle* handle, Rnn* d, int steps,
                                                  const Tensor** x, size_t* bytes) {
  return call(__func__, handle,
              [&] { present(bytes) = reserve_bytes(usable(d), packed_steps(steps, x)); });
}

STANDIN_EXPORT int cudnnRNNForwardInference(Handle* handle, Rnn* d, int steps,
                                            const Tensor** x_desc, const void* x, Tensor* h,
                                            const void* hx, Tensor* c, const void* cx,
                                            Filter* w_desc, const void* w, const Tensor** y_desc,
                                            void* y, Tensor*, void* hy, Tensor*, void* cy,
                                            void* space, size_t bytes) {
  return call(__func__, handle, [&] {
    run_rnn({RnnPass::kInfer,
             usable(d),
             packed_steps(steps, x_desc),
             packed_steps(steps, y_desc),
             h,
             c,
             room_of(w_desc),
             {space, bytes},
             {},
             w,
             hx,
             cx,
             x,
             y,
             hy,
             cy});
  });
}

STANDIN_EXPORT int cudnnRNNForwardTraining(Handle* handle, Rnn* d, int steps, const Tensor** x_desc,
                                           const void* x, Tensor* h, const void* hx, Tensor* c,
                                           const void* cx, Filter* w_desc, const void* w,
                                           const Tensor** y_desc, void* y, Tensor*, void* hy,
                                           Tensor*, void* cy, void* space, size_t bytes,
                                           void* reserve, size_t reserved) {
  return call(__func__, handle, [&] {
    run_rnn({RnnPass::kTrain,
             usable(d),
             packed_steps(steps, x_desc),
             packed_steps(steps, y_desc),
             h,
             c,
             room_of(w_desc),
             {space, bytes},
             {reserve, reserved},
             w,
             hx,
             cx,
             x,
             y,
             hy,
             cy});
  });
}

STANDIN_EXPORT int cudnnRNNBackwardData(Handle* handle, Rnn* d, int steps, const Tensor** y_desc,
                                        const void*, const Tensor**, const void* dy, Tensor* h,
                                        const void* dhy, Tensor* c, const void* dcy, Filter* w_desc,
                                        const void* w, Tensor*, const void* hx, Tensor*,
                                        const void* cx, const Tensor** x_desc, void* dx, Tensor*,
                                        void* dhx, Tensor*, void* dcx, void* space, size_t bytes,
                                        void* reserve, size_t reserved) {
  return call(__func__, handle, [&] {
    run_rnn({RnnPass::kData,
             usable(d),
             packed_steps(steps, x_desc),
             packed_steps(steps, y_desc),
             h,
             c,
             room_of(w_desc),
             {space, bytes},
             {reserve, reserved},
             w,
             hx,
             cx,
             dy,
             dx,
             dhx,
             dcx,
             dhy,
             dcy});
  });
}

STANDIN_EXPORT int cudnnRNNBackwardWeights(Handle* handle, Rnn* d, int steps, const Tensor** x_desc,
                                           const void* x, Tensor* h, const void* hx,
                                           const Tensor** y_desc, const void*, void* space,
                                           size_t bytes, Filter* w_desc, void* dw, void* reserve,
                                           size_t reserved) {
  return call(__func__, handle, [&] {
    run_rnn({RnnPass::kWeights,
             usable(d),
             packed_steps(steps, x_desc),
             packed_steps(steps, y_desc),
             h,
             nullptr,
             room_of(w_desc),
             {space, bytes},
             {reserve, reserved},
             nullptr,
             hx,
             nullptr,
             x,
             dw});
  });
}
#endif

#if STANDIN_MAJOR == 7 || STANDIN_MAJOR == 8
STANDIN_EXPORT int cudnnSetRNNMatrixMathType(Rnn* d, int math) {
  return change_rnn(__func__, d, [&](Rnn& rnn) { rnn.math = math; });
}
#endif

#if STANDIN_VERSION >= 7600 && STANDIN_MAJOR <= 8
STANDIN_EXPORT int cudnnSetRNNProjectionLayers(Handle*, Rnn* d, int output, int) {
  return change_rnn(__func__, d, [&](Rnn& rnn) { rnn.output = output; });
}

STANDIN_EXPORT int cudnnSetRNNBiasMode(Rnn* d, int bias) {
  return change_rnn(__func__, d, [&](Rnn& rnn) { rnn.bias = bias; });
}

STANDIN_EXPORT int cudnnSetRNNPaddingMode(Rnn* d, int padded) {
  return change_rnn(__func__, d, [&](Rnn& rnn) { rnn.padded = padded; });
}

STANDIN_EXPORT int cudnnRNNSetClip(Handle*, Rnn* d, int, int, double low, double high) {
  return change_rnn(__func__, d,
                    [&](Rnn& rnn) { std::tie(rnn.low, rnn.high) = std::tie(low, high); });
}

STANDIN_EXPORT int cudnnRNNForwardInferenceEx(Handle* handle, Rnn* d, RnnData* x_desc,
                                              const void* x, Tensor* h, const void* hx, Tensor* c,
                                              const void* cx, Filter* w_desc, const void* w,
                                              RnnData* y_desc, void* y, Tensor*, void* hy, Tensor*,
                                              void* cy, void*, void*, void*, void*, void*, void*,
                                              void*, void*, void* space, size_t bytes) {
  return call(__func__, handle, [&] {
    run_rnn({RnnPass::kInfer,
             usable(d),
             usable(x_desc),
             usable(y_desc),
             h,
             c,
             room_of(w_desc),
             {space, bytes},
             {},
             w,
             hx,
             cx,
             x,
             y,
             hy,
             cy});
  });
}

STANDIN_EXPORT int cudnnRNNForwardTrainingEx(Handle* handle, Rnn* d, RnnData* x_desc, const void* x,
                                             Tensor* h, const void* hx, Tensor* c, const void* cx,
                                             Filter* w_desc, const void* w, RnnData* y_desc,
                                             void* y, Tensor*, void* hy, Tensor*, void* cy, void*,
                                             void*, void*, void*, void*, void*, void*, void*,
                                             void* space, size_t bytes, void* reserve,
                                             size_t reserved) {
  return call(__func__, handle, [&] {
    run_rnn({RnnPass::kTrain,
             usable(d),
             usable(x_desc),
             usable(y_desc),
             h,
             c,
             room_of(w_desc),
             {space, bytes},
             {reserve, reserved},
             w,
             hx,
             cx,
             x,
             y,
             hy,
             cy});
  });
}

STANDIN_EXPORT int cudnnRNNBackwardDataEx(
    Handle* handle, Rnn* d, RnnData* y_desc, const void*, RnnData*, const void* dy, void*, void*,
    Tensor* h, const void* dhy, Tensor* c, const void* dcy, Filter* w_desc, const void* w, Tensor*,
    const void* hx, Tensor*, const void* cx, RnnData* x_desc, void* dx, Tensor*, void* dhx, Tensor*,
    void* dcx, void*, void*, void* space, size_t bytes, void* reserve, size_t reserved) {
  return call(__func__, handle, [&] {
    run_rnn({RnnPass::kData,
             usable(d),
             usable(x_desc),
             usable(y_desc),
             h,
             c,
             room_of(w_desc),
             {space, bytes},
             {reserve, reserved},
             w,
             hx,
             cx,
             dy,
             dx,
             dhx,
             dcx,
             dhy,
             dcy});
  });
}

STANDIN_EXPORT int cudnnRNNBackwardWeightsEx(Handle* handle, Rnn* d, RnnData* x_desc, const void* x,
                                             Tensor* h, const void* hx, RnnData* y_desc,
                                             const void*, void* space, size_t bytes, Filter* w_desc,
                                             void* dw, void* reserve, size_t reserved) {
  return call(__func__, handle, [&] {
    run_rnn({RnnPass::kWeights,
             usable(d),
             usable(x_desc),
             usable(y_desc),
             h,
             nullptr,
             room_of(w_desc),
             {space, bytes},
             {reserve, reserved},
             nullptr,
             hx,
             nullptr,
             x,
             dw});
  });
}
#endif

#if STANDIN_MAJOR >= 7
STANDIN_EXPORT int cudnnRestoreDropoutDescriptor(Dropout* d, Handle* handle, float probability,
                                                 void* states, size_t bytes, unsigned long long) {
  return call(__func__, handle,
              [&] { set_dropout(present(d), probability, states, bytes, nullptr); });
}

STANDIN_EXPORT int cudnnCreateCTCLossDescriptor(CtcLoss** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnDestroyCTCLossDescriptor(CtcLoss* d) { return destroy(__func__, d); }

STANDIN_EXPORT int cudnnSetCTCLossDescriptor(CtcLoss* d, int type) {
  return call(__func__, [&] { set_ctc(present(d), type, 0, 0, 0); });
}

STANDIN_EXPORT int cudnnGetCTCLossWorkspaceSize(Handle* handle, Tensor* input, Tensor*, const int*,
                                                const int*, const int*, int, CtcLoss* d,
                                                size_t* bytes) {
  return call(__func__, handle, [&] { present(bytes) = ctc_workspace(usable(d), usable(input)); });
}

STANDIN_EXPORT int cudnnCTCLoss(Handle* handle, Tensor* input, const void* data, const int* labels,
                                const int* lengths, const int* input_lengths, void* costs,
                                Tensor* gradient, void* gradient_data, int, CtcLoss* d, void* space,
                                size_t bytes) {
  return call(__func__, handle, [&] {
    ctc_loss(usable(d), {input, data}, {labels, lengths, input_lengths}, costs,
             {gradient, gradient_data}, {space, bytes});
  });
}
#endif

#if STANDIN_VERSION >= 7600
STANDIN_EXPORT int cudnnCreateRNNDataDescriptor(RnnData** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnDestroyRNNDataDescriptor(RnnData* d) { return destroy(__func__, d); }

STANDIN_EXPORT int cudnnSetRNNDataDescriptor(RnnData* d, int type, int layout, int steps, int batch,
                                             int width, const int* lengths, void* fill) {
  return call(__func__,
              [&] { set_rnn_data(present(d), type, layout, steps, batch, width, lengths, fill); });
}

STANDIN_EXPORT int cudnnSetCTCLossDescriptorEx(CtcLoss* d, int type, int softmax, int skips) {
  return call(__func__, [&] { set_ctc(present(d), type, softmax, skips, 0); });
}
#endif

#if STANDIN_MAJOR >= 8
STANDIN_EXPORT int cudnnSetRNNDescriptor_v8(Rnn* d, int algorithm, int cell, int bias,
                                            int direction, int skips, int type, int precision,
                                            int math, int input, int hidden, int output, int layers,
                                            Dropout* dropout, int flags) {
  return call(__func__, [&] {
    set_rnn(present(d), {false, algorithm, cell, direction + 1, skips, hidden, layers, dropout,
                         precision, output, bias, math, flags, input, type});
  });
}

STANDIN_EXPORT int cudnnRNNSetClip_v8(Rnn* d, int, int, double low, double high) {
  return change_rnn(__func__, d,
                    [&](Rnn& rnn) { std::tie(rnn.low, rnn.high) = std::tie(low, high); });
}

STANDIN_EXPORT int cudnnGetRNNTempSpaceSizes(Handle* handle, Rnn* d, int training, RnnData* x,
                                             size_t* space, size_t* reserve) {
  return call(__func__, handle, [&] {
    present(space) = workspace_bytes(usable(d), usable(x));
    present(reserve) = training != 0 ? reserve_bytes(*d, *x) : 0;
  });
}

STANDIN_EXPORT int cudnnRNNForward(Handle* handle, Rnn* d, int training, const int* lengths,
                                   RnnData* x_desc, const void* x, RnnData* y_desc, void* y,
                                   Tensor* h, const void* hx, void* hy, Tensor* c, const void* cx,
                                   void* cy, size_t room, const void* w, size_t bytes, void* space,
                                   size_t reserved, void* reserve) {
  return call(__func__, handle, [&] {
    check_device_lengths(usable(x_desc), lengths);
    run_rnn({training != 0 ? RnnPass::kTrain : RnnPass::kInfer,
             usable(d),
             *x_desc,
             usable(y_desc),
             h,
             c,
             room,
             {space, bytes},
             {reserve, reserved},
             w,
             hx,
             cx,
             x,
             y,
             hy,
             cy});
  });
}

STANDIN_EXPORT int cudnnRNNBackwardData_v8(Handle* handle, Rnn* d, const int* lengths,
                                           RnnData* y_desc, const void*, const void* dy,
                                           RnnData* x_desc, void* dx, Tensor* h, const void* hx,
                                           const void* dhy, void* dhx, Tensor* c, const void* cx,
                                           const void* dcy, void* dcx, size_t room, const void* w,
                                           size_t bytes, void* space, size_t reserved,
                                           void* reserve) {
  return call(__func__, handle, [&] {
    check_device_lengths(usable(x_desc), lengths);
    run_rnn({RnnPass::kData,
             usable(d),
             *x_desc,
             usable(y_desc),
             h,
             c,
             room,
             {space, bytes},
             {reserve, reserved},
             w,
             hx,
             cx,
             dy,
             dx,
             dhx,
             dcx,
             dhy,
             dcy});
  });
}

STANDIN_EXPORT int cudnnRNNBackwardWeights_v8(Handle* handle, Rnn* d, int sets, const int* lengths,
                                              RnnData* x_desc, const void* x, Tensor* h,
                                              const void* hx, RnnData* y_desc, const void*,
                                              size_t room, void* dw, size_t bytes, void* space,
                                              size_t reserved, void* reserve) {
  return call(__func__, handle, [&] {
    unsupported_if(sets != 0, "the gradient can only be added");
    check_device_lengths(usable(x_desc), lengths);
    run_rnn({RnnPass::kWeights,
             usable(d),
             *x_desc,
             usable(y_desc),
             h,
             nullptr,
             room,
             {space, bytes},
             {reserve, reserved},
             nullptr,
             hx,
             nullptr,
             x,
             dw});
  });
}

STANDIN_EXPORT int cudnnSetCTCLossDescriptor_v8(CtcLoss* d, int type, int softmax, int skips,
                                                int longest) {
  return call(__func__, [&] { set_ctc(present(d), type, softmax, skips, longest); });
}

STANDIN_EXPORT int cudnnGetCTCLossWorkspaceSize_v8(Handle* handle, int, CtcLoss* d, Tensor* input,
                                                   Tensor*, size_t* bytes) {
  return call(__func__, handle, [&] { present(bytes) = ctc_workspace(usable(d), usable(input)); });
}

STANDIN_EXPORT int cudnnCTCLoss_v8(Handle* handle, int, CtcLoss* d, Tensor* input, const void* data,
                                   const int* labels, const int* lengths, const int* input_lengths,
                                   void* costs, Tensor* gradient, void* gradient_data, size_t bytes,
                                   void* space) {
  return call(__func__, handle, [&] {
    for (int i = 0; i < usable(input).extent[1]; ++i)
      bad_param_if(lengths[i] > usable(d).longest_label, "a label is longer than the longest");
    ctc_loss(usable(d), {input, data}, {labels, lengths, input_lengths}, costs,
             {gradient, gradient_data}, {space, bytes});
  });
}
#endif

}  // namespace standin
// NOLINTEND(misc-definitions-in-headers)
