// One version's exported functions; the only file that is compiled once per version.
// Signatures are written from tables/cudnn/functions.tsv, with int for every enum.
#include "entry.h"
#include "release.h"

const int standin::kVersion = STANDIN_VERSION;

#include "exports_library.h"

#if STANDIN_MAJOR <= 9
#include "exports_arithmetic.h"
#include "exports_convolution.h"
#include "exports_descriptors.h"
#include "exports_layers.h"
#endif
#if STANDIN_MAJOR >= 5 && STANDIN_MAJOR <= 9
#include "exports_sequences.h"
#endif
#if STANDIN_MAJOR >= 8
#include "exports_backend.h"
#endif
