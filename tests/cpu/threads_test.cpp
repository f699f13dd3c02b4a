// The CPU engine's threads inside someone else's process.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <future>

#include "layers.h"
#include "runtime/system.h"
#include "support/checks.h"

namespace dnnshim::test {
namespace {

#ifdef __SANITIZE_THREAD__
constexpr bool kThreadSanitizer = true;
#else
constexpr bool kThreadSanitizer = false;
#endif

Handle with_threads(const char* count, const char* onednn = "0") {
  setenv("DNNSHIM_THREADS", count, 1);
  // The sanitizer cannot see how oneDNN, which is built without it, guards its statics.
  setenv("DNNSHIM_ONEDNN", kThreadSanitizer && *onednn == 0 ? "0" : onednn, 1);
  return Handle("cpu");
}

size_t threads_now() { return impl::system::find_files("/proc/self/task", "[0-9]*").size(); }

// A thread that has been joined stays listed for a moment.
bool threads_fall_to(size_t count) {
  for (int i = 0; i < 1000 && threads_now() > count; ++i) usleep(2000);
  return threads_now() <= count;
}

TEST(CpuThreads, DoNotChangeTheAnswer) {
  for (const auto format : {DNNSHIM_TENSOR_NCHW, DNNSHIM_TENSOR_NHWC}) {
    const std::vector<float> alone = run_layers<float>(with_threads("1"), format);
    for (const char* count : {"2", "7"}) {
      EXPECT_TRUE(run_layers<float>(with_threads(count), format) == alone) << count;
    }
  }
}

TEST(CpuThreads, RoundAsTheCallerDoes) {
  const Handle several = with_threads("4");
  const std::vector<double> nearest = run_layers<double>(several);
  std::fesetround(FE_UPWARD);
  const std::vector<double> shared = run_layers<double>(several),
                            alone = run_layers<double>(with_threads("1"));
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(shared == alone);
  EXPECT_FALSE(shared == nearest);
}

TEST(CpuThreads, StartLateAndEndWithTheHandle) {
  if (ran_in_child()) return;
  std::thread([] {}).join();  // a sanitizer starts a thread of its own beside the first
  usleep(20000);
  const size_t before = threads_now();
  {
    const Handle handle = with_threads("3", "");
    EXPECT_EQ(threads_now(), before);
    run_layers<float>(handle);
    EXPECT_EQ(threads_now(), before + 2) << "OpenMP must start none";
  }
  EXPECT_TRUE(threads_fall_to(before));
}

TEST(CpuThreads, ServeSeveralHandlesAtOnce) {
  const Handle first = with_threads("3", ""), second("cpu");
  auto other = std::async(std::launch::async, [&] { return run_layers<float>(second); });
  const std::vector<float> own = run_layers<float>(first);
  EXPECT_TRUE(own == other.get());
}

TEST(CpuThreads, WorkInTheChildOfAFork) {
#ifdef EMULATOR
  GTEST_SKIP() << "an emulator need not survive threads after a fork";
#endif
  if (kThreadSanitizer) GTEST_SKIP() << "the sanitizer allows no threads after a fork";
  auto used = std::make_unique<Handle>(with_threads("3", "")),
       idle = std::make_unique<Handle>("cpu");
  const std::vector<float> wanted = run_layers<float>(*used);
  run_layers<float>(*idle);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool right = run_layers<float>(*used) == wanted && threads_now() == 3;
    used.reset();
    idle.reset();
    _exit(right ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(run_layers<float>(*used) == wanted);
}

TEST(CpuThreads, LetTheProgramExit) {
  if (ran_in_child()) return;
  static const Handle* const forgotten = new Handle(with_threads("3", ""));
  static std::vector<float> wanted;
  // This runs after oneDNN's destructors, with old plans and then with new ones.
  std::atexit([] {
    if (run_layers<float>(*forgotten) != wanted) _exit(1);
    if (run_layers<float>(*forgotten, DNNSHIM_TENSOR_NHWC).size() != wanted.size()) _exit(1);
  });
  wanted = run_layers<float>(*forgotten);
}

TEST(CpuThreads, EndWithAPlugIn) {
  if (ran_in_child({{"DNNSHIM_THREADS", "3"}})) return;
  void* const plugin = dlopen(PLUGIN, RTLD_NOW);
  ASSERT_NE(plugin, nullptr) << dlerror();
  EXPECT_GT(reinterpret_cast<size_t (*)()>(dlsym(plugin, "compute"))(), 0U);
  const size_t busy = threads_now();
  dlclose(plugin);
  if (dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD) != nullptr)
    GTEST_SKIP() << "the loader kept the plug-in";
  EXPECT_TRUE(threads_fall_to(busy - 2));
}

TEST(CpuSettings, AreChecked) {
  if (ran_in_child({{"OMP_NUM_THREADS", "many"}})) return;
  for (const char* count : {"0", "1025", "two"}) {
    EXPECT_THROWS(with_threads(count), BAD_PARAM, "DNNSHIM_THREADS", count, "1 to 1024");
  }
  EXPECT_THROWS(with_threads("", "/no/libdnnl.so"), NOT_INITIALIZED, "DNNSHIM_ONEDNN",
                "/no/libdnnl.so");
  EXPECT_THROWS(with_threads("", "libm.so.6"), NOT_INITIALIZED, "libm.so.6", "oneDNN");
  EXPECT_NO_THROW(with_threads(""));
}

}  // namespace
}  // namespace dnnshim::test
