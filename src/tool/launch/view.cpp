#include "tool/launch/view.h"

#include <unistd.h>

#include <algorithm>

#include "overlay/compiler_names.h"
#include "runtime/driver.h"
#include "runtime/features.h"
#include "runtime/system.h"
#include "tool/launch/cache.h"

namespace dnnshim::tool {
namespace {

bool in_view(const std::string& path) { return is_in_view(path.c_str()) != 0; }

std::string first_program(const Words& names) {
  for (const std::string& name : names) {
    std::string path = system::find_program(name);
    if (!path.empty() && !in_view(path)) return path;
  }
  return "";
}

void wrap(CachedFolder& view, const std::string& name, const std::string& compiler) {
  view.script(name, cat("exec \"$here/compile\" ", shell_word(compiler), " \"$@\""));
}

void add_host_compilers(CachedFolder& view) {
  for (const std::string& folder : split(system::environment("PATH"), ':')) {
    for (const std::string& path : system::find_files(folder, "*[cg+]*")) {
      const std::string name = system::file_name(path);
      if (name == "nvcc" || is_compiler_name(name.c_str()) == 0) continue;
      const std::string first = system::find_program(name);
      if (!first.empty()) wrap(view, "bin/" + name, first);
    }
  }
}

// The user's choice of compiler, such as "ccache /opt/gcc/bin/gcc -m64", with a wrapper in it.
// Returns its words, of which the wrapper's is relative to the view.
Words chosen_compiler(CachedFolder& view, const char* variable, const Words& usual) {
  std::string choice(trim(system::environment(variable)));
  if (choice.empty() || in_view(choice)) choice = first_program(usual);
  Words words = system::find_program(choice).empty() ? split(choice, ' ') : Words{choice};
  for (std::string& word : words) {
    const std::string path = system::find_program(word);
    const std::string name = system::file_name(word);
    if (path.empty() || (words.size() > 1 && is_compiler_name(name.c_str()) == 0)) continue;
    word = cat("chosen/", variable, "/", is_plain(name) ? name : "compiler");
    wrap(view, word, path);
  }
  return words;
}

std::string command_in(const std::string& view, Words words) {
  for (std::string& word : words) {
    if (starts_with(word, "chosen/")) word = cat(view, "/", word);
  }
  return join(words, " ");
}

// NVIDIA's installers, conda, pip and Debian each have a layout.
std::string folder_with(const std::string& root, const Words& folders, const char* file) {
  for (const std::string& folder : folders) {
    const Words found = system::find_files(root, cat(folder, "/", file));
    if (!found.empty()) return system::real_path(system::folder_of(found[0]));
  }
  return "";
}

// Returns the folder of its libraries, if there is one.
std::string add_toolkit(CachedFolder& view, const std::string& nvcc) {
  const std::string root = system::folder_of(system::folder_of(system::real_path(nvcc)));
  const std::string include = folder_with(root, {"include", "targets/*/include"}, "cuda_runtime.h");
  std::string lib =
      folder_with(root, {"lib64", "targets/*/lib", "lib/*-linux-gnu", "lib"}, "libcudart*");
  for (const char* tool : {"bin2c", "crt", "cudafe++", "cuobjdump", "fatbinary", "nvdisasm",
                           "nvlink", "nvprune", "ptxas", "../nvvm", "../extras", "../samples"}) {
    const std::string path = system::real_path(cat(root, "/bin/", tool));
    if (!path.empty()) view.link(cat("cuda/bin/", tool), path);
  }
  wrap(view, "cuda/bin/nvcc", nvcc);
  if (!include.empty()) {
    view.link_all("cuda/include", include + "/cccl");
    view.link_all("cuda/include", include, "cudnn");
  }
  if (!lib.empty()) view.link_all("cuda/lib64", lib, "libcudnn");
  view.link("cuda/lib", "lib64");
  // NVTX has become headers alone.
  if (system::find_files(lib, "libnvToolsExt.so").empty())
    view.file("cuda/lib64/libnvToolsExt.so", "INPUT(-ldl)\n");
  return lib;
}

// For the linker's @file, in which a backslash protects any character.
std::string run_path_option(const std::string& folder) {
  if (folder.find(':') != std::string::npos) {
    reject("a run path cannot hold the colon in ", quote(folder), "; install that elsewhere");
  }
  std::string option = "-rpath=";
  for (const char c : folder) option += is_plain({c}) ? std::string{c} : std::string{'\\', c};
  return option + "\n";
}

std::string gpus_present() {
  // Starting the driver would make a folder in the user's home.
  const bool is_named = !system::environment("CUDA_CACHE_PATH").empty();
  if (!is_named) set_variable("CUDA_CACHE_PATH", cache_folder() + "/driver");
  const Driver& driver = Driver::get();
  if (!is_named) unsetenv("CUDA_CACHE_PATH");
  Words numbers;
  for (int i = 0; i < driver.gpu_count; ++i)
    numbers.push_back(cat(driver.describe(i).architecture));
  return join(numbers, ",");
}

// What turns a dialect's header into that of an early release of its major.
std::string early_release(const Release& cudnn) {
  const auto lacks = [&](int release) {
    return is_before(release, cudnn.major, cudnn.minor.value_or(99));
  };
  const auto made_early = [](const char* kind) {
    const std::string name = cat("cudnnCreate", kind, "Descriptor");
    return cat("#ifndef ", name, "\n#ifdef __cplusplus\nextern \"C\"\n#endif\n",
               "cudnnStatus_t dnnshim7_early_", name, "(cudnn", kind, "Descriptor_t *);\n",
               "#define ", name, " dnnshim7_early_", name, "\n#endif\n");
  };
  std::string text;
  // Programs used it as their default, until it became 0.
  if (lacks(since::kAnyEps))
    text += "#undef CUDNN_BN_MIN_EPSILON\n#define CUDNN_BN_MIN_EPSILON 1e-5\n";
  if (cudnn.major != 7) return text;
  if (lacks(since::kRnnMatrixShapes)) text += made_early("RNN");
  if (lacks(since::kCtcModes)) text += made_early("CTCLoss");
  return text;
}

}  // namespace

View make_view(const Release& cudnn, int cuda) {
  const std::string drop_in = drop_in_folder();
  const std::string overlay = drop_in + "/overlay";
  const std::string dialect = cat(drop_in, "/cudnn-", cudnn.major);
  CachedFolder view;
  view.link("cudnn", dialect);
  view.link("last", overlay + "/last");
  view.link("redirect.so", overlay + "/libdnnshim_redirect.so");
  view.file("drop-in.rpath", run_path_option(dialect + "/lib64"));

  const std::string nvcc = first_program(
      {system::environment("CUDACXX"), "nvcc", system::environment("CUDA_HOME") + "/bin/nvcc",
       system::environment("CUDA_PATH") + "/bin/nvcc", "/usr/local/cuda/bin/nvcc"});
  if (!nvcc.empty()) {
    const std::string lib = add_toolkit(view, nvcc);
    if (!lib.empty()) view.file("toolkit.rpath", run_path_option(lib));
    view.link_all("first", overlay + "/first");
    view.link_all("cuda/include", dialect + "/include");
    view.link_all("cuda/lib64", dialect + "/lib64");
  }
  view.link_all("first", dialect + "/include");
  // Or a program that looks for this file would find the real one.
  if (system::find_files(dialect, "include/cudnn_version.h").empty())
    view.file("first/cudnn_version.h", "#include \"cudnn.h\"\n");
  if (const std::string changes = early_release(cudnn); !changes.empty())
    view.file("first/cudnn.h", cat("#include \"../cudnn/include/cudnn.h\"\n", changes));

  add_host_compilers(view);
  const std::map<std::string, Words> chosen{
      {"CC", chosen_compiler(view, "CC", {"gcc", "cc", "clang"})},
      {"CXX", chosen_compiler(view, "CXX", {"g++", "c++", "clang++"})},
      {"CUDAHOSTCXX", chosen_compiler(view, "CUDAHOSTCXX", {})},
      {"NVCC_CCBIN", chosen_compiler(view, "NVCC_CCBIN", {})}};
  // Unset here, since the redirecting library reads it as the tool starts.
  view.script(
      "compile",
      cat("unset DNNSHIM_WRAPPER\nexec ", shell_word(system::real_path("/proc/self/exe")),
          " compile --view=\"$here\" --cuda=", cuda, " --gpus=", gpus_present(), " -- \"$@\""));
  View made{view.publish("dnnshim-view"), !nvcc.empty(), {}};
  for (const auto& [variable, words] : chosen) {
    if (!words[0].empty()) made.compilers[variable] = command_in(made.folder, words);
  }
  return made;
}

void leave_views() {
  Words folders = split(system::environment("PATH"), ':');
  folders.erase(std::remove_if(folders.begin(), folders.end(), in_view), folders.end());
  set_variable("PATH", join(folders, ":"));
}

}  // namespace dnnshim::tool
