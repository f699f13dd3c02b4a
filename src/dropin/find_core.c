#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include "dropin/find_core.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(word) #word
#define TEXT_OF(macro) TEXT(macro)

static const struct CoreTable* table;
static int has_complained;

static const struct CoreTable* table_in(const char* file, int flags) {
  void* const library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | flags);
  return library != NULL ? dlsym(library, TEXT_OF(DNNSHIM_CORE_TABLE)) : NULL;
}

/* One that another dialect has loaded; else the one beside this file, past any links to it; else
 * one on the run path. */
static const struct CoreTable* find_core(char* path) {
  const struct CoreTable* found = table_in(DNNSHIM_CORE_FILE, RTLD_NOLOAD);
  Dl_info own;
  if (found == NULL && dladdr(&table, &own) != 0 && realpath(own.dli_fname, path) != NULL) {
    memcpy(strrchr(path, '/') + 1, DNNSHIM_CORE_FILE, sizeof DNNSHIM_CORE_FILE);
    found = table_in(path, 0);
  }
  if (found == NULL) found = table_in(DNNSHIM_CORE_FILE, 0);
  __atomic_store_n(&table, found, __ATOMIC_RELEASE);
  return found;
}

/* Now, since the path of this file may be relative, and the program may change folder. */
__attribute__((constructor)) static void find_early(void) {
  char path[PATH_MAX + sizeof DNNSHIM_CORE_FILE];
  find_core(path);
  dlerror();
}

static const struct CoreTable* find_or_complain(void) {
  char path[PATH_MAX + sizeof DNNSHIM_CORE_FILE] = DNNSHIM_CORE_FILE;
  const struct CoreTable* const found = find_core(path);
  if (found == NULL && !__atomic_exchange_n(&has_complained, 1, __ATOMIC_RELAXED)) {
    fprintf(stderr,
            "dnnshim: the drop-in's core, %s, is missing or does not load; copy the whole cudnn-N "
            "folder, or all of its libcudnn* files\n",
            path);
  }
  return found;
}

const struct CoreTable* enter_core(size_t version) {
  const struct CoreTable* core = __atomic_load_n(&table, __ATOMIC_ACQUIRE);
  if (core == NULL) core = find_or_complain();
  if (core != NULL) core->enter(version);
  return core;
}
