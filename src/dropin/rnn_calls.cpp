// The RNN calls that no wrapper takes as they are: those that differ by dialect, and the getters.
#include "api/rnn_descriptors.h"
#include "dropin/wrapping.h"
#include "runtime/features.h"

using namespace dnnshim::dropin;

namespace {

dnnshimRNNDescriptor_t rnn(void* descriptor) {
  return &need(static_cast<dnnshimRNNDescriptor_t>(descriptor), "rnnDesc");
}

}  // namespace

int ours_CreateRNNDescriptor(void** rnnDesc) {
  const int status = create_descriptor<dnnshimRNNStruct>(__func__, rnnDesc);
  if (status != 0) return status;
  static_cast<dnnshimRNNDescriptor_t>(*rnnDesc)->conventions = {
      dialect() >= since::kTf32ByDefault ? DNNSHIM_DEFAULT_MATH
                                         : DNNSHIM_TENSOR_OP_MATH_ALLOW_CONVERSION,
      dialect() >= since::kRnnChecksWeights, dialect() < since::kRnnMatrixShapes};
  return 0;
}

int ours_GetRNNDescriptor(void* /*handle*/, void* rnnDesc, int* hiddenSize, int* numLayers,
                          void** dropoutDesc, int* inputMode, int* direction, int* mode, int* algo,
                          int* mathPrec) {
  return entry(__func__, [&] {
    const Network& n = rnn(rnnDesc)->network;
    give_ints({hiddenSize}, &n.hidden);
    give_ints({numLayers}, &n.layers);
    give(dropoutDesc, rnn(rnnDesc)->dropout_descriptor);
    give(inputMode, n.skips_input);
    give(direction, n.bidirectional);
    give(mode, static_cast<int>(n.cell));
    give(algo, n.algorithm);
    give(mathPrec, rnn(rnnDesc)->math_precision);
  });
}

int ours_GetRNNMatrixMathType(void* rnnDesc, int* mType) {
  return entry(__func__, [&] { give(mType, rnn(rnnDesc)->math); });
}

int ours_GetRNNBiasMode(void* rnnDesc, int* biasMode) {
  return entry(__func__, [&] { give(biasMode, static_cast<int>(rnn(rnnDesc)->network.biases)); });
}

int ours_GetRNNPaddingMode(void* rnnDesc, unsigned int* paddingMode) {
  return entry(__func__, [&] { give(paddingMode, rnn(rnnDesc)->network.padded); });
}

int ours_GetRNNProjectionLayers(void* /*handle*/, void* rnnDesc, int* recProjSize,
                                int* outProjSize) {
  return entry(__func__, [&] {
    give_ints({recProjSize}, &rnn(rnnDesc)->network.output);
    give(outProjSize, 0);
  });
}

int ours_RNNGetClip(void* /*handle*/, void* rnnDesc, int* clipMode, int* clipNanOpt, double* lclip,
                    double* rclip) {
  return ours_RNNGetClip_v8(rnnDesc, clipMode, clipNanOpt, lclip, rclip);
}

int ours_RNNGetClip_v9(void* rnnDesc, int* clipMode, double* lclip, double* rclip) {
  return ours_RNNGetClip_v8(rnnDesc, clipMode, nullptr, lclip, rclip);
}

int ours_RNNSetClip_v9(void* rnnDesc, int clipMode, double lclip, double rclip) {
  return ours_RNNSetClip_v8(rnnDesc, clipMode, DNNSHIM_PROPAGATE_NAN, lclip, rclip);
}

int ours_SetRNNDataDescriptor(void* rnnDataDesc, int dataType, int layout, int maxSeqLength,
                              int batchSize, int vectorSize, const int* seqLengthArray,
                              void* paddingFill) {
  return entry(__func__, [&] {
    const int* const given = &need(seqLengthArray, "seqLengthArray");
    const std::vector<int64_t> lengths(given, given + std::max(batchSize, 0));
    check(dnnshimSetRNNDataDescriptor(static_cast<dnnshimRNNDataDescriptor_t>(rnnDataDesc),
                                      static_cast<dnnshimDataType_t>(dataType),
                                      static_cast<dnnshimRNNDataLayout_t>(layout), maxSeqLength,
                                      batchSize, vectorSize, lengths.data(), paddingFill));
  });
}

int ours_GetRNNDataDescriptor(void* rnnDataDesc, int* dataType, int* layout, int* maxSeqLength,
                              int* batchSize, int* vectorSize, int arrayLengthRequested,
                              int* seqLengthArray, void* paddingFill) {
  return entry(__func__, [&] {
    const auto& own =
        sequences_of(static_cast<dnnshimRNNDataDescriptor_t>(rnnDataDesc), "rnnDataDesc");
    const int64_t sizes[] = {own.given_steps, own.sequences.batch(), own.width};
    give(dataType, public_type(own.type));
    give(layout, static_cast<int>(own.sequences.layout));
    give_ints({maxSeqLength, batchSize, vectorSize}, sizes);
    give_ints(seqLengthArray, arrayLengthRequested, own.sequences.lengths.data(),
              static_cast<int>(sizes[1]));
    if (paddingFill != nullptr) store(paddingFill, own.type, 0, own.fill);
  });
}
