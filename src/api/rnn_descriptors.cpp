#include "api/rnn_descriptors.h"

#include <cmath>

namespace dnnshim::impl {

dnnshimRNNStruct& rnn_of(dnnshimRNNDescriptor_t desc) {
  if (need(desc, "rnnDesc").network.layers == 0) reject("rnnDesc has not been set");
  return *desc;
}

const dnnshimRNNDataStruct& sequences_of(dnnshimRNNDataDescriptor_t desc, const char* name) {
  if (need(desc, name).sequences.lengths.empty()) reject(name, " has not been set");
  return *desc;
}

}  // namespace dnnshim::impl

using namespace dnnshim::impl;

namespace {

dnnshimMathType_t checked_math(dnnshimMathType_t math) {
  checked_choice("mathType", math, DNNSHIM_FMA_MATH);
  return math;
}

Biases biases_from(dnnshimRNNBiasMode_t mode) {
  return static_cast<Biases>(checked_choice("biasMode", mode, DNNSHIM_RNN_SINGLE_REC_BIAS));
}

bool is_padded(const char* name, uint32_t flags) {
  if (flags > DNNSHIM_RNN_PADDED_IO_ENABLED) reject(name, " is ", flags, "; it must be 0 or 1");
  return flags != 0;
}

// What both setters have. All else is reset.
dnnshimRNNStruct fresh(dnnshimRNNDescriptor_t desc, int64_t hidden, int64_t layers,
                       dnnshimDropoutDescriptor_t dropout, dnnshimRNNInputMode_t input,
                       dnnshimDirectionMode_t direction, dnnshimRNNMode_t cell,
                       dnnshimRNNAlgo_t algorithm, dnnshimDataType_t precision) {
  dnnshimRNNStruct made;
  made.conventions = need(desc, "rnnDesc").conventions;
  Network& n = made.network;
  n.hidden = n.output = hidden;
  n.layers = layers;
  n.skips_input = checked_choice("inputMode", input, DNNSHIM_SKIP_INPUT) != 0;
  n.bidirectional = checked_choice("the direction", direction, DNNSHIM_BIDIRECTIONAL) != 0;
  n.cell = static_cast<RnnCell>(checked_choice("cellMode", cell, DNNSHIM_GRU));
  n.algorithm = checked_choice("algo", algorithm, DNNSHIM_RNN_ALGO_PERSIST_STATIC_SMALL_H);
  n.type = type_from(precision);
  made.math_precision = precision;
  made.dropout_descriptor = dropout;
  if (dropout != nullptr) made.dropout = dropout->shared;
  return made;
}

void set_clip(dnnshimRNNDescriptor_t desc, int mode, int nan, double low, double high) {
  const Clip clip{checked_choice("clipMode", mode, DNNSHIM_RNN_CLIP_MINMAX) != 0,
                  checked_choice("clipNanOpt", nan, DNNSHIM_PROPAGATE_NAN) != 0, low, high};
  if (clip.on && !(low <= high)) reject("lclip is ", low, "; it must be at most rclip, ", high);
  need(desc, "rnnDesc").network.clip = clip;
}

}  // namespace

dnnshimStatus_t dnnshimCreateRNNDescriptor(dnnshimRNNDescriptor_t* rnnDesc) {
  return create(__func__, rnnDesc);
}

dnnshimStatus_t dnnshimDestroyRNNDescriptor(dnnshimRNNDescriptor_t rnnDesc) {
  return destroy(rnnDesc);
}

dnnshimStatus_t dnnshimSetRNNDescriptor_v8(
    dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNAlgo_t algo, dnnshimRNNMode_t cellMode,
    dnnshimRNNBiasMode_t biasMode, dnnshimDirectionMode_t dirMode, dnnshimRNNInputMode_t inputMode,
    dnnshimDataType_t dataType, dnnshimDataType_t mathPrec, dnnshimMathType_t mathType,
    int64_t inputSize, int64_t hiddenSize, int64_t projSize, int64_t numLayers,
    dnnshimDropoutDescriptor_t dropoutDesc, uint32_t auxFlags) {
  return guarded(__func__, [&] {
    dnnshimRNNStruct made = fresh(rnnDesc, hiddenSize, numLayers, dropoutDesc, inputMode, dirMode,
                                  cellMode, algo, mathPrec);
    if (inputSize < 1) reject("inputSize is ", inputSize, "; it must be at least 1");
    made.math = checked_math(mathType);
    made.network.type = type_from(dataType);
    made.network.biases = biases_from(biasMode);
    made.network.padded = is_padded("auxFlags", auxFlags);
    made.network.input = inputSize;
    made.network.output = projSize;
    validate(made.network);
    *rnnDesc = made;
  });
}

dnnshimStatus_t dnnshimGetRNNDescriptor_v8(
    dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNAlgo_t* algo, dnnshimRNNMode_t* cellMode,
    dnnshimRNNBiasMode_t* biasMode, dnnshimDirectionMode_t* dirMode,
    dnnshimRNNInputMode_t* inputMode, dnnshimDataType_t* dataType, dnnshimDataType_t* mathPrec,
    dnnshimMathType_t* mathType, int64_t* inputSize, int64_t* hiddenSize, int64_t* projSize,
    int64_t* numLayers, dnnshimDropoutDescriptor_t* dropoutDesc, uint32_t* auxFlags) {
  return guarded(__func__, [&] {
    const Network& n = need(rnnDesc, "rnnDesc").network;
    give(algo, static_cast<dnnshimRNNAlgo_t>(n.algorithm));
    give(cellMode, static_cast<dnnshimRNNMode_t>(n.cell));
    give(biasMode, static_cast<dnnshimRNNBiasMode_t>(n.biases));
    give(dirMode, n.bidirectional ? DNNSHIM_BIDIRECTIONAL : DNNSHIM_UNIDIRECTIONAL);
    give(inputMode, n.skips_input ? DNNSHIM_SKIP_INPUT : DNNSHIM_LINEAR_INPUT);
    give(dataType, public_type(n.type));
    give(mathPrec, rnnDesc->math_precision);
    give(mathType, rnnDesc->math);
    give(inputSize, n.input);
    give(hiddenSize, n.hidden);
    give(projSize, n.output);
    give(numLayers, n.layers);
    give(dropoutDesc, rnnDesc->dropout_descriptor);
    give(auxFlags, n.padded ? 1U : 0U);
  });
}

dnnshimStatus_t dnnshimRNNSetClip_v8(dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNClipMode_t clipMode,
                                     dnnshimNanPropagation_t clipNanOpt, double lclip,
                                     double rclip) {
  return guarded(__func__, [&] { set_clip(rnnDesc, clipMode, clipNanOpt, lclip, rclip); });
}

dnnshimStatus_t dnnshimRNNGetClip_v8(dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNClipMode_t* clipMode,
                                     dnnshimNanPropagation_t* clipNanOpt, double* lclip,
                                     double* rclip) {
  return guarded(__func__, [&] {
    const Clip& clip = need(rnnDesc, "rnnDesc").network.clip;
    give(clipMode, clip.on ? DNNSHIM_RNN_CLIP_MINMAX : DNNSHIM_RNN_CLIP_NONE);
    give(clipNanOpt, clip.propagates_nan ? DNNSHIM_PROPAGATE_NAN : DNNSHIM_NOT_PROPAGATE_NAN);
    give(lclip, clip.low);
    give(rclip, clip.high);
  });
}

dnnshimStatus_t dnnshimSetRNNDescriptor(dnnshimHandle_t /*handle*/, dnnshimRNNDescriptor_t rnnDesc,
                                        int64_t hiddenSize, int64_t numLayers,
                                        dnnshimDropoutDescriptor_t dropoutDesc,
                                        dnnshimRNNInputMode_t inputMode,
                                        dnnshimDirectionMode_t direction, dnnshimRNNMode_t cellMode,
                                        dnnshimRNNAlgo_t algo, dnnshimDataType_t mathPrec) {
  return guarded(__func__, [&] {
    const dnnshimRNNStruct made = fresh(rnnDesc, hiddenSize, numLayers, dropoutDesc, inputMode,
                                        direction, cellMode, algo, mathPrec);
    validate(made.network);
    *rnnDesc = made;
  });
}

dnnshimStatus_t dnnshimSetRNNMatrixMathType(dnnshimRNNDescriptor_t rnnDesc,
                                            dnnshimMathType_t mathType) {
  return guarded(__func__, [&] { need(rnnDesc, "rnnDesc").math = checked_math(mathType); });
}

dnnshimStatus_t dnnshimSetRNNBiasMode(dnnshimRNNDescriptor_t rnnDesc,
                                      dnnshimRNNBiasMode_t biasMode) {
  return guarded(__func__,
                 [&] { need(rnnDesc, "rnnDesc").network.biases = biases_from(biasMode); });
}

dnnshimStatus_t dnnshimSetRNNPaddingMode(dnnshimRNNDescriptor_t rnnDesc,
                                         dnnshimRNNPaddingMode_t paddingMode) {
  return guarded(__func__, [&] {
    need(rnnDesc, "rnnDesc").network.padded = is_padded("paddingMode", paddingMode);
  });
}

dnnshimStatus_t dnnshimSetRNNProjectionLayers(dnnshimHandle_t /*handle*/,
                                              dnnshimRNNDescriptor_t rnnDesc, int64_t recProjSize,
                                              int64_t outProjSize) {
  return guarded(__func__, [&] {
    Network changed = rnn_of(rnnDesc).network;
    if (outProjSize != 0) refuse("outProjSize is ", outProjSize, "; no cuDNN takes any but 0");
    changed.output = recProjSize;
    validate(changed);
    rnnDesc->network = changed;
  });
}

dnnshimStatus_t dnnshimRNNSetClip(dnnshimHandle_t /*handle*/, dnnshimRNNDescriptor_t rnnDesc,
                                  dnnshimRNNClipMode_t clipMode, dnnshimNanPropagation_t clipNanOpt,
                                  double lclip, double rclip) {
  return guarded(__func__, [&] { set_clip(rnnDesc, clipMode, clipNanOpt, lclip, rclip); });
}

dnnshimStatus_t dnnshimCreateRNNDataDescriptor(dnnshimRNNDataDescriptor_t* dataDesc) {
  return create(__func__, dataDesc);
}

dnnshimStatus_t dnnshimDestroyRNNDataDescriptor(dnnshimRNNDataDescriptor_t dataDesc) {
  return destroy(dataDesc);
}

dnnshimStatus_t dnnshimSetRNNDataDescriptor(dnnshimRNNDataDescriptor_t dataDesc,
                                            dnnshimDataType_t dataType,
                                            dnnshimRNNDataLayout_t layout, int64_t maxSeqLength,
                                            int64_t batchSize, int64_t vectorSize,
                                            const int64_t* seqLengthArray,
                                            const void* paddingFill) {
  return guarded(__func__, [&] {
    dnnshimRNNDataStruct made{{}, type_from(dataType), vectorSize, maxSeqLength};
    for (const auto& [name, size] : {std::pair{"maxSeqLength", maxSeqLength},
                                     {"batchSize", batchSize},
                                     {"vectorSize", vectorSize}}) {
      if (size < 1) reject(name, " is ", size, "; it must be at least 1");
    }
    checked_size({maxSeqLength, batchSize, vectorSize, size_of(made.type)}, "the sequences");
    Sequences& s = made.sequences;
    s.layout = static_cast<SequenceLayout>(
        checked_choice("layout", layout, DNNSHIM_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED));
    const bool packed = s.layout == SequenceLayout::packed;
    const int64_t* const lengths = &need(seqLengthArray, "seqLengthArray");
    for (int64_t i = 0; i < batchSize; ++i) {
      if (lengths[i] < (packed ? 1 : 0) || lengths[i] > maxSeqLength) {
        reject("seqLengthArray[", i, "] is ", lengths[i], "; it must be from ", packed ? 1 : 0,
               " to maxSeqLength, ", maxSeqLength);
      }
      if (packed && i > 0 && lengths[i] > lengths[i - 1]) {
        reject("seqLengthArray[", i, "] is ", lengths[i], " after ", lengths[i - 1],
               "; packed lengths must not grow, so sort them or use an unpacked layout");
      }
    }
    s.lengths.assign(lengths, lengths + batchSize);
    s.steps = packed ? lengths[0] : maxSeqLength;
    if (paddingFill != nullptr) made.fill = load<double>(paddingFill, made.type, 0);
    need(dataDesc, "the descriptor") = std::move(made);
  });
}

dnnshimStatus_t dnnshimGetRNNDataDescriptor(dnnshimRNNDataDescriptor_t dataDesc,
                                            dnnshimDataType_t* dataType,
                                            dnnshimRNNDataLayout_t* layout, int64_t* maxSeqLength,
                                            int64_t* batchSize, int64_t* vectorSize,
                                            int64_t capacity, int64_t* seqLengthArray,
                                            void* paddingFill) {
  return guarded(__func__, [&] {
    const dnnshimRNNDataStruct& own = sequences_of(dataDesc, "the descriptor");
    const Sequences& s = own.sequences;
    give(dataType, public_type(own.type));
    give(layout, static_cast<dnnshimRNNDataLayout_t>(s.layout));
    give(maxSeqLength, own.given_steps);
    give(batchSize, s.batch());
    give(vectorSize, own.width);
    if (seqLengthArray != nullptr)
      std::copy_n(s.lengths.begin(), std::clamp<int64_t>(capacity, 0, s.batch()), seqLengthArray);
    if (paddingFill != nullptr) store(paddingFill, own.type, 0, own.fill);
  });
}
