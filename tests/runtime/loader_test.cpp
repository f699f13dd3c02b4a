// Finding and opening cuDNN. A process never unloads one, so each test has its own.
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "runtime/cudnn_loader.h"
#include "runtime/cudnn_objects.h"
#include "runtime/cudnn_windows.h"
#include "runtime/system.h"
#include "support/checks.h"
#include "support/libraries.h"

namespace dnnshim::test {
namespace {

using namespace impl;

std::string make_folder(const std::string& relative) {
  std::string path = child_folder();
  for (const std::string& part : split(relative, '/')) mkdir((path += "/" + part).c_str(), 0700);
  return path;
}

// Replaces a link, and never writes through it.
std::string write_file(const std::string& path, const std::string& bytes) {
  unlink(path.c_str());
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::string contents(const std::string& path) {
  return system::read_bytes(path, 0, system::file_size(path));
}

void link_file(const std::string& target, const std::string& path) {
  unlink(path.c_str());
  ASSERT_EQ(symlink(target.c_str(), path.c_str()), 0) << path;
}

// An installation whose files have only the major in their names, as pip's have. The main file is
// a copy, since the loader looks beside its real path. Returns that file.
std::string install(const std::string& source, int major, const std::string& relative = "lib") {
  const std::string folder = make_folder(relative);
  for (const std::string& path : system::find_files(source, cat("libcudnn_*.so.", major))) {
    link_file(path, cat(folder, "/", system::file_name(path)));
  }
  const std::string name = cat("/libcudnn.so.", major);
  return write_file(folder + name, contents(source + name));
}

std::string install_standin(const std::string& version, const std::string& relative = "lib") {
  return install(standin_folder(version), std::stoi(version), relative);
}

std::string installed(const std::string& name) { return child_folder() + "/lib/" + name; }

TEST(Search, ANamedFileOrFolderIsTheOnlyCandidate) {
  if (ran_in_child()) return;
  const std::string older = install_standin("7.6", "odd [name]*/lib64");
  const std::string newer = install_standin("10.0", "odd [name]*/lib64");
  const auto candidate = [](const std::string& path) {
    Settings settings;
    settings.cudnn_path = path;
    const std::vector<CudnnFile> files = cudnn_candidates(settings);
    EXPECT_EQ(files.size(), 1U);
    return files.at(0).path;
  };
  EXPECT_EQ(candidate(older), older);
  EXPECT_EQ(candidate(system::folder_of(older)), newer);
  EXPECT_EQ(candidate(make_folder("odd [name]*")), newer);
  EXPECT_THROWS(candidate(older + "x"), NOT_INITIALIZED, "DNNSHIM_CUDNN", "does not exist");
  EXPECT_THROWS(candidate(make_folder("empty")), NOT_INITIALIZED, "no libcudnn.so.N");
}

TEST(Search, GoesFromTheProcessThroughTheLoaderPathToToolkitsCondaAndPip) {
  if (ran_in_child({{"LD_LIBRARY_PATH", standin_folder("5.1")}})) return;
  setenv("CUDA_HOME", make_folder("toolkit").c_str(), 1);
  setenv("CONDA_PREFIX", make_folder("conda").c_str(), 1);
  setenv("VIRTUAL_ENV", make_folder("venv").c_str(), 1);
  const Words wanted{
      standin_path("4.0") + " already in the process", standin_path("5.1") + " the loader path",
      install_standin("6.0", "toolkit/lib64") + " a CUDA toolkit",
      install_standin("7.6", "conda/lib") + " conda",
      install_standin("9.2", "venv/lib/python3.12/site-packages/nvidia/cudnn/lib") + " pip"};
  symbol_in(standin_path("4.0"), "cudnnGetVersion");
  Words found;
  for (const CudnnFile& file : search_cudnn("")) {
    const std::string path = system::real_path(file.path);
    // The machine may have its own.
    if (starts_with(path, child_folder()) || contains(path, "/standin/")) {
      found.push_back(cat(path, " ", file.origin));
    }
  }
  EXPECT_EQ(found, wanted);
}

TEST(Search, PassesOverALibraryThatDoesNotSuitTheGpu) {
  if (ran_in_child({{"LD_LIBRARY_PATH", standin_folder("5.1") + ":" + standin_folder("7.6")}}))
    return;
  EXPECT_EQ(choose_cudnn({}, {"Volta", 70}).version(), 70605);
}

TEST(Loader, OpensEveryMajorSideBySide) {
  if (ran_in_child()) return;
  Words versions;
  for (const char* version : kStandins) {
    const std::string path = standin_path(version);
    const Cudnn& cudnn = open_cudnn(path);
    EXPECT_EQ(&open_cudnn(standin_folder(version) + "/./" + system::file_name(cudnn.path())),
              &cudnn);
    versions.push_back(version_text(cudnn.version()));
  }
  EXPECT_EQ(versions, (Words{"4.0.7", "5.1.10", "6.0.21", "7.6.5", "8.9.7", "9.2.1"}));
}

TEST(Loader, ALaterMajorIsTriedThroughTheGraphApiAlone) {
  if (ran_in_child()) return;
  const std::string path = standin_path("10.0");
  const Cudnn& cudnn = open_cudnn(path);
  EXPECT_EQ(cudnn.version(), 100000);
  EXPECT_TRUE(cudnn.BackendExecute && offers_graph({100000, 100000}));
  EXPECT_FALSE(offers_classic({100000, 100000}));
}

TEST(Loader, NamesAFileThatIsNotCudnn) {
  if (ran_in_child()) return;
  const std::string path = make_folder("lib") + "/libcudnn.so.7";
  const std::string whole = contents(standin_path("7.6"));
  std::string foreign = whole;
  foreign[4] = 1;  // 32 bits
  const std::pair<std::string, const char*> cases[] = {
      {"", "not a readable shared library"},
      {std::string(200, 't'), "not a readable shared library"},
      {whole.substr(0, 100), "cut off after 100 bytes"},
      {whole.substr(0, 9000), "cut off after 9000 bytes"},
      {foreign, "another kind of processor"},
      {contents(DRIVER_DIR "/libcuda.so.1"), "its soname is 'libcuda.so.1'"},
      {contents(standin_folder("9.2") + "/libcudnn_ops.so.9"), "only a part of cuDNN"}};
  for (const auto& each : cases) {
    EXPECT_THROWS(open_cudnn(write_file(path, each.first)), NOT_INITIALIZED, path, each.second);
  }
  EXPECT_EQ(open_cudnn(write_file(path, whole)).version(), 70605);
}

// Each sub-library that we need is cut off in turn, then removed, then put back.
void expect_damage_is_named(const std::string& source, int major) {
  const std::string main = install(source, major);
  std::vector<std::string> files = system::find_files(source, cat("libcudnn_*.so.", major));
  // Only its version says that a release has this one, and the others are loaded by then.
  std::stable_partition(files.begin(), files.end(),
                        [](const std::string& file) { return !contains(file, "tensor_ir"); });
  for (const std::string& original : files) {
    const std::string name = system::file_name(original);
    if (contains(name, "_adv") || contains(name, "_ext.")) continue;
    unlink(installed(name).c_str());
    write_file(installed(name), system::read_bytes(original, 0, 2000));
    EXPECT_THROWS(open_cudnn(main), NOT_INITIALIZED, name, "cut off");
    unlink(installed(name).c_str());
    EXPECT_THROWS(open_cudnn(main), NOT_INITIALIZED, main, name, "not beside it");
    link_file(original, installed(name));
  }
  EXPECT_EQ(major_of(open_cudnn(main).version()), major);
}

// https://github.com/daswer123/xtts-finetune-webui/issues/81
TEST(SubLibraries, AMissingOrCutOffOneIsNamedBeforeCudnnCanAbort) {
  if (ran_in_child()) return;
  expect_damage_is_named(standin_folder("8.9"), 8);
  expect_damage_is_named(standin_folder("9.2"), 9);
}

// https://github.com/pytorch/pytorch/issues/188892
TEST(SubLibraries, OneFromAnotherMinorIsNamedWithBothVersions) {
  if (ran_in_child()) return;
  const std::string main = install_standin("9.2");
  link_file(OTHER_MINOR_DIR "/libcudnn_graph.so.9", installed("libcudnn_graph.so.9"));
  EXPECT_THROWS(open_cudnn(main), VERSION_MISMATCH, "mixed", "libcudnn_ops.so.9", "9.2.1",
                "libcudnn_graph.so.9", "9.3.0");
}

TEST(SubLibraries, AnotherMinorOnTheLoaderPathIsNotUsed) {
  if (ran_in_child({{"LD_LIBRARY_PATH", OTHER_MINOR_DIR}})) return;
  EXPECT_EQ(open_cudnn(standin_path("9.2")).version(), 90201);
}

TEST(SubLibraries, AnotherMinorAlreadyLoadedIsNamed) {
  if (ran_in_child()) return;
  const std::string other = system::real_path(OTHER_MINOR_DIR "/libcudnn_graph.so.9");
  symbol_in(other, "cudnnGetVersion");
  EXPECT_THROWS(open_cudnn(standin_path("9.2")), VERSION_MISMATCH, standin_folder("9.2"), other);
}

class RealLibraries : public testing::Test {
 protected:
  void SetUp() override {
#ifdef EMULATOR
    GTEST_SKIP() << "the real libraries are for the build machine's processor";
#endif
  }
};

class RealLibrary : public RealLibraries, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    RealLibraries::SetUp();
    if (folder.empty()) GTEST_SKIP() << GetParam() << " is absent; run scripts/get-cudnns";
  }
  const std::string folder = real_folder(GetParam());
  const int major = std::stoi(GetParam());
};

void expect_makes_descriptors(const Cudnn& cudnn) {
  const NativeShape shape{4, {2, 3, 4, 5}, {60, 20, 5, 1}};
  Problem p(impl::Op::conv, Pass::fwd);
  p[kX] = p[kY] = packed(Type::f32, kMaxRank, {2, 3, 1, 4, 5}, Format::channels_first);
  NativeHandles natives;
  EXPECT_NE(make_convolution(CudnnHandle(natives, cudnn), p), nullptr);
  EXPECT_NE(make_tensor(cudnn, Type::f16, shape), nullptr);
  EXPECT_NE(make_filter(cudnn, Type::f32, shape, Format::channels_last), nullptr);
  p.params = PoolParams();
  EXPECT_NE(make_pooling(cudnn, p, dnn::POOLING_MAX), nullptr);
  EXPECT_NE(make_activation(cudnn), nullptr);
  EXPECT_THROWS(make_tensor(cudnn, Type::f32, {4, {2, 0, 4, 5}, {1, 1, 1, 1}}), NOT_SUPPORTED,
                "cudnnSetTensorNdDescriptor", "BAD_PARAM");
}

TEST_P(RealLibrary, OpensAndMakesOurDescriptors) {
  if (ran_in_child()) return;
  const std::string path = named_cudnn(folder).path;
  const Cudnn& cudnn = open_cudnn(path);
  EXPECT_EQ(version_text(cudnn.version()), GetParam());
  expect_makes_descriptors(cudnn);
}

TEST_P(RealLibrary, AMissingOrCutOffSubLibraryIsNamed) {
  if (major < 8) GTEST_SKIP() << "it is one file";
  if (!ran_in_child()) expect_damage_is_named(folder, major);
}

INSTANTIATE_TEST_SUITE_P(Every, RealLibrary,
                         testing::Values("7.6.5", "8.0.5", "8.1.0", "8.9.7", "9.2.1", "9.29.0"));

TEST_F(RealLibraries, TheInstalledOneOpensAndMakesOurDescriptors) {
  const Words paths = system::find_files("/usr/local/cuda/lib64", "libcudnn.so.[7-9]");
  if (paths.empty()) GTEST_SKIP() << "the toolkit has no cuDNN";
  if (!ran_in_child()) expect_makes_descriptors(open_cudnn(paths.back()));
}

TEST_F(RealLibraries, TwoMinorsInOneFolderAreNamed) {
  const std::string older = real_folder("8.0.5"), newer = real_folder("8.9.7");
  if (older.empty() || newer.empty()) GTEST_SKIP() << "run scripts/get-cudnns";
  if (ran_in_child()) return;
  const std::string main = install(newer, 8);
  link_file(older + "/libcudnn_ops_train.so.8", installed("libcudnn_ops_train.so.8"));
  EXPECT_THROWS(open_cudnn(main), VERSION_MISMATCH, "mixed", "ops_train.so.8.0.5", "8.9.7");
}

}  // namespace
}  // namespace dnnshim::test
