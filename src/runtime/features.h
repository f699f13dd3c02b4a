// The release that brought each feature. Where no document says, the later guess is taken:
// emulating a feature that was there costs time, and trusting one that was not costs answers.
#pragma once

#include "runtime/version.h"

namespace dnnshim::impl::since {

constexpr int kHalf3d = make_version(5);
constexpr int kDilation = make_version(6);
constexpr int kDeterministicMaxPool = make_version(6);
constexpr int kGroups = make_version(7);
constexpr int kChannelsLastConv = make_version(7);
constexpr int kTensorCores = make_version(7);
constexpr int kAnyEps = make_version(7, 5);
constexpr int kChannelsLastOthers = make_version(7, 6, 5);
constexpr int kGraphApi = make_version(8);
constexpr int kBfloat16 = make_version(8, 1);
constexpr int kBfloat16Gpu = 80;  // an architecture
constexpr int kGraphFallbackList = make_version(8, 3);
constexpr int kGraphBehaviourNotes = make_version(8, 2);
constexpr int kGraphEpilogue = make_version(8, 3);
// Before this, Winograd and FFT engines may lack the note that says what they are.
constexpr int kGraphCompleteNotes = make_version(8, 5);
constexpr int kGraphUnequalPadding = make_version(9);
constexpr int kFusedResidual = make_version(8);

constexpr int kTensorArithmetic = make_version(5);
constexpr int kSpatialTransformer = make_version(5);
constexpr int kReductions = make_version(6);
constexpr int kMoreArithmetic =
    make_version(7);  // the square root, "not", and a product without zeros
constexpr int kSwish = make_version(8, 9);
constexpr int kLrnIgnoresOutput = make_version(9, 14);  // its gradient does not read y

constexpr int kRnn = make_version(5);
constexpr int kRnnPersistent = make_version(6);
constexpr int kDropoutRestore = make_version(7);
constexpr int kRnnProjection = make_version(7, 1);
constexpr int kRnnPadding = make_version(7, 2);  // with clipping, and conversion to half
constexpr int kRnnBiasModes = make_version(7, 5);
constexpr int kRnnEmptySequences = make_version(8, 0, 5);
constexpr int kRnnSmallHidden = make_version(8, 2);
constexpr int kRnnBfloat16 = make_version(9);
constexpr int kCtc = make_version(7);
constexpr int kCtcDouble = make_version(8, 9);

// Changes of meaning, which follow the loaded version whatever the ceiling.
constexpr int kRunningVariance = make_version(5);  // an inverse deviation before
constexpr int kTf32ByDefault = make_version(8);
constexpr int kRnnMatrixShapes = make_version(7, 1);  // a weight matrix was described as flat
constexpr int kRnnChecksWeights = make_version(8);    // wDesc was not read before
// https://github.com/microsoft/onnxruntime/pull/19419
constexpr int kRnnLengthsFromHost = make_version(8, 9, 1);
// https://github.com/pytorch/pytorch/pull/27039
constexpr int kCtcModes = make_version(7, 6);

// Nothing promises the classic calls in a later major.
constexpr int kClassicUnknown = make_version(10);

}  // namespace dnnshim::impl::since

namespace dnnshim::impl {

constexpr bool is_before(int release, int major, int minor) {
  return make_version(major, minor) < release;
}

}  // namespace dnnshim::impl
