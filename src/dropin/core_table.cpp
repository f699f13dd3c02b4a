#include "dropin/core_table.h"

#include "dropin/dialect.h"

#define DNNSHIM_ADDRESS(name) name,
extern "C" __attribute__((visibility("default"))) const CoreTable DNNSHIM_CORE_TABLE = {
    dnnshim::dropin::enter_dialect, DNNSHIM_ENTRY_POINTS(DNNSHIM_ADDRESS)};
