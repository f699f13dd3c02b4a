// The wrappers that say where a network's weights are. None of them needs a device.
#include "api/rnn_request.h"

using namespace dnnshim::impl;

namespace {

struct GateWeights {
  WeightPart matrix, bias;
};

// The numbers are the input's gates, then the state's, and then an LSTM's projection.
GateWeights gate_weights(const Network& n, int64_t pseudo_layer, int id) {
  if (pseudo_layer < 0 || pseudo_layer >= n.pseudo_layers())
    reject("pseudoLayer is ", pseudo_layer, "; it must be from 0 to ", n.pseudo_layers() - 1);
  checked_choice("linLayerID", id, 2 * n.gates() - (n.cell == RnnCell::lstm ? 0 : 1));
  const LayerWeights all = weights_of(n, pseudo_layer);
  if (id == 2 * n.gates()) return {all.projection, {}};
  const auto gate = [&](const WeightPart& whole) {
    const int64_t offset = whole.offset + id % n.gates() * n.hidden * whole.columns;
    return whole.present() ? WeightPart{offset, n.hidden, whole.columns} : whole;
  };
  return id < n.gates() ? GateWeights{gate(all.input), gate(all.input_bias)}
                        : GateWeights{gate(all.recurrent), gate(all.recurrent_bias)};
}

dnnshimTensor_t describe(const WeightPart& part, Type type, bool flat) {
  const int64_t dims[] = {flat ? part.count() : 1, flat ? 1 : part.rows, flat ? 1 : part.columns};
  if (!part.present()) return {nullptr, public_type(type), 0, {}, {}};
  return packed_tensor(public_type(type), DNNSHIM_TENSOR_NCHW, 3, dims);
}

// As an integer, since callers pass null to learn the offset.
void* address_of(const WeightPart& part, Type type, const void* weights) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(weights) + part.offset * size_of(type);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return part.present() ? reinterpret_cast<void*>(address) : nullptr;
}

void give_part(dnnshimRNNDescriptor_t rnn, int64_t pseudo_layer, dnnshimTensorDescriptor_t x,
               const void* w, int id, WeightPart GateWeights::*which,
               dnnshimFilterDescriptor_t filter, void** address) {
  const Network network = network_of(rnn, x);
  const WeightPart part = gate_weights(network, pseudo_layer, id).*which;
  give(filter, dnnshimFilterStruct{describe(part, network.type, rnn->conventions.flat_parts)});
  give(address, address_of(part, network.type, w));
}

}  // namespace

dnnshimStatus_t dnnshimGetRNNWeightSpaceSize(dnnshimHandle_t /*handle*/,
                                             dnnshimRNNDescriptor_t rnnDesc,
                                             size_t* weightSpaceSize) {
  return guarded(__func__, [&] {
    need(weightSpaceSize, "weightSpaceSize") = weight_bytes(network_of(rnnDesc));
  });
}

dnnshimStatus_t dnnshimGetRNNWeightParams(dnnshimHandle_t /*handle*/,
                                          dnnshimRNNDescriptor_t rnnDesc, int64_t pseudoLayer,
                                          size_t weightSpaceSize, const void* weightSpace,
                                          int linLayerID, dnnshimTensorDescriptor_t mDesc,
                                          void** mAddr, dnnshimTensorDescriptor_t bDesc,
                                          void** bAddr) {
  return guarded(__func__, [&] {
    const Network network = network_of(rnnDesc);
    check_weights(network, weightSpaceSize);
    const auto [matrix, bias] = gate_weights(network, pseudoLayer, linLayerID);
    give(mDesc, dnnshimTensorStruct{describe(matrix, network.type, false)});
    give(bDesc, dnnshimTensorStruct{describe(bias, network.type, false)});
    give(mAddr, address_of(matrix, network.type, weightSpace));
    give(bAddr, address_of(bias, network.type, weightSpace));
  });
}

dnnshimStatus_t dnnshimGetRNNParamsSize(dnnshimHandle_t /*handle*/, dnnshimRNNDescriptor_t rnnDesc,
                                        dnnshimTensorDescriptor_t xDesc, size_t* bytes,
                                        dnnshimDataType_t dataType) {
  return guarded(__func__, [&] {
    const Network network =
        network_of(rnnDesc, type_from(dataType), network_of(rnnDesc, xDesc).input);
    need(bytes, "the place for the size") = weight_bytes(network);
  });
}

dnnshimStatus_t dnnshimGetRNNLinLayerMatrixParams(
    dnnshimHandle_t /*handle*/, dnnshimRNNDescriptor_t rnnDesc, int64_t pseudoLayer,
    dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t /*wDesc*/, const void* w,
    int linLayerID, dnnshimFilterDescriptor_t linLayerMatDesc, void** linLayerMat) {
  return guarded(__func__, [&] {
    give_part(rnnDesc, pseudoLayer, xDesc, w, linLayerID, &GateWeights::matrix, linLayerMatDesc,
              linLayerMat);
  });
}

dnnshimStatus_t dnnshimGetRNNLinLayerBiasParams(
    dnnshimHandle_t /*handle*/, dnnshimRNNDescriptor_t rnnDesc, int64_t pseudoLayer,
    dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t /*wDesc*/, const void* w,
    int linLayerID, dnnshimFilterDescriptor_t linLayerBiasDesc, void** linLayerBias) {
  return guarded(__func__, [&] {
    give_part(rnnDesc, pseudoLayer, xDesc, w, linLayerID, &GateWeights::bias, linLayerBiasDesc,
              linLayerBias);
  });
}
