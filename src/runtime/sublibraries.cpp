#include "runtime/sublibraries.h"

#include <algorithm>

#include "core/error.h"
#include "runtime/elf.h"
#include "runtime/system.h"
#include "runtime/version.h"

namespace dnnshim::impl {
namespace {

struct Part {
  int major;
  const char* name;
  // Compares this file's version with those that it depends on. Those of 8 are left out, since they
  // also load every kernel, and onto the first GPU if none is current.
  const char* version_check;
  const char* version_symbol;  // an int, major << 16 | minor << 8 | patch
};

// Each comes after those that it depends on. The `adv` and `ext` files are opened on demand.
constexpr Part kParts[] = {
    {8, "ops_infer", nullptr, "cudnn_ops_infer_version"},
    {8, "ops_train", nullptr, "cudnn_ops_train_version"},
    {8, "cnn_infer", nullptr, "cudnn_cnn_infer_version"},
    {8, "cnn_train", nullptr, nullptr},
    {9, "graph", "cudnnGraphVersionCheck", "cudnn_graph_version"},
    {9, "ops", "cudnnOpsVersionCheck", "cudnn_ops_infer_version"},
    {9, "cnn", "cudnnCnnVersionCheck", nullptr},
    {9, "heuristic", nullptr, nullptr},
    {9, "engines_precompiled", nullptr, nullptr},
    {9, "engines_runtime_compiled", nullptr, nullptr},
};

struct File {
  std::string soname;
  std::string path;
  const Part* part;  // null for a file that we can do without
};

// "8.9.7" for libcudnn.so.8.9.7. Files from pip say only "8".
std::string release_in_name(const std::string& path) {
  const std::string name = system::file_name(path);
  const size_t suffix = name.find(".so.");
  return suffix == std::string::npos ? "" : name.substr(suffix + 4);
}

std::string titled(const std::string& path) {
  return cat("cuDNN ", release_in_name(path), " at ", path);
}

[[noreturn]] void mixed(const std::string& main, const std::string& finding) {
  fail(Status::version_mismatch, "two cuDNN installations are mixed: ", titled(main), " ", finding,
       "; keep one, or set DNNSHIM_CUDNN to a folder that holds one whole");
}

File required_file(const std::string& main, int major, const char* name, const Part* part) {
  const std::string folder = system::folder_of(main);
  const std::string soname = cat("libcudnn_", name, ".so.", major);
  // Without the soname's link, cuDNN still finds a file that is already loaded.
  std::string path = system::real_path(cat(folder, "/", soname));
  if (path.empty()) {
    path = system::real_path(cat(folder, "/libcudnn_", name, ".so.", release_in_name(main)));
  }
  if (path.empty()) {
    fail(Status::not_initialized, titled(main), " needs ", soname,
         ", which is not beside it; reinstall it or set DNNSHIM_CUDNN");
  }
  return {soname, path, part};
}

std::vector<File> files_beside(const std::string& main, int major) {
  const std::string folder = system::folder_of(main);
  std::vector<File> files;
  for (const Part& part : kParts) {
    if (part.major != major) continue;
    files.push_back(required_file(main, major, part.name, &part));
  }
  // Later releases add files. Taking those from here too keeps out another installation's.
  for (const std::string& path : system::find_files(folder, cat("libcudnn_*.so.", major))) {
    const std::string soname = system::file_name(path);
    const bool known = std::any_of(files.begin(), files.end(),
                                   [&](const File& file) { return file.soname == soname; });
    if (known || starts_with(soname, "libcudnn_adv") || starts_with(soname, "libcudnn_ext."))
      continue;
    const File file{soname, system::real_path(path), nullptr};
    if (file.path.empty()) continue;
    files.insert(contains(soname, "_graph.") ? files.begin() : files.end(), file);
  }
  return files;
}

void check_belongs(const std::string& main, const File& file) {
  const std::string ours = release_in_name(main);
  const std::string theirs = release_in_name(file.path);
  if (contains(ours, ".") && contains(theirs, ".") && ours != theirs) {
    mixed(main, cat("has ", file.path, " of ", theirs, " beside it"));
  }
  const std::string loaded = system::loaded_path(file.soname);
  if (!loaded.empty() && loaded != file.path) {
    mixed(main, cat("needs ", file.path, ", but this process has already loaded ", loaded));
  }
  if (read_soname(file.path) != file.soname) {
    fail(Status::not_initialized, titled(main), " needs ", file.soname, ", but ", file.path,
         " is another library; reinstall it or set DNNSHIM_CUDNN");
  }
}

// 0 if the file does not say.
int release_of(const File& file, void* library) {
  const char* const symbol = file.part->version_symbol;
  const void* const found = symbol != nullptr ? system::find_symbol(library, symbol) : nullptr;
  if (found == nullptr) return 0;
  const int packed = *static_cast<const int*>(found);
  return make_version(packed >> 16, packed >> 8 & 255, packed & 255);
}

bool fails_own_check(const File& file, void* library) {
  const char* const name = file.part->version_check;
  void* const check = name != nullptr ? system::find_symbol(library, name) : nullptr;
  return check != nullptr && reinterpret_cast<int (*)()>(check)() != 0;
}

std::vector<const char*> parts_on_demand(std::string_view function, int major) {
  const auto names = [&](std::initializer_list<const char*> words) {
    return std::any_of(words.begin(), words.end(),
                       [&](const char* word) { return contains(function, word); });
  };
  if (names({"CausalConv", "Gnn"})) return {"ext"};
  if (major < 8 || !names({"RNN", "Attn", "CTC", "SeqData"})) return {};
  return major == 8 ? std::vector{"adv_infer", "adv_train"} : std::vector{"adv"};
}

}  // namespace

void open_sublibraries(const std::string& main, int major) {
  if (major < 8) return;
  // All are examined before any is loaded, so that a bad folder leaves nothing in the process.
  const std::vector<File> files = files_beside(main, major);
  for (const File& file : files) check_belongs(main, file);

  std::string base;
  int base_release = 0;
  for (const File& file : files) {
    std::string error;
    void* const library = system::open_library(file.path, error);
    if (file.part == nullptr) continue;
    if (library == nullptr && contains(error, "undefined symbol") && !base.empty()) {
      mixed(main,
            cat("has ", file.path, " beside it, which does not fit ", base, " (", error, ")"));
    }
    if (library == nullptr) {
      fail(Status::not_initialized, titled(main), " needs ", file.soname, ", which does not load (",
           error, "); install what it needs or put that on LD_LIBRARY_PATH");
    }
    // A file's name may not tell its release.
    const int release = release_of(file, library);
    const std::string title =
        release == 0 ? file.path : cat(file.path, " of ", version_text(release));
    if (base.empty()) {
      base = title;
      base_release = release;
    }
    if ((release != 0 && base_release != 0 && release != base_release) ||
        fails_own_check(file, library)) {
      mixed(main, cat("has ", title, " beside it, whose version differs from that of ", base));
    }
  }
}

void check_later_sublibraries(const std::string& main, int version) {
  if (version >= make_version(9, 29) && major_of(version) == 9) {
    required_file(main, 9, "engines_tensor_ir", nullptr);
  }
}

void open_sublibraries_for(std::string_view function, const std::string& main, int major) {
  for (const char* name : parts_on_demand(function, major)) {
    const File file = required_file(main, major, name, nullptr);
    check_belongs(main, file);
    std::string error;
    if (system::open_library(file.path, error) == nullptr) {
      mixed(main, cat("has ", file.path, " beside it, which does not load (", error, ")"));
    }
  }
}

}  // namespace dnnshim::impl
