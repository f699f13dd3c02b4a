#include "tool/commands.h"

#include <algorithm>
#include <cstdio>

#include "dnnshim/handle.h"
#include "runtime/cudnn_loader.h"
#include "tool/launch/request.h"

namespace dnnshim::tool {
namespace {

const char* const kUsage = R"(Usage: dnnshim COMMAND ...

  build --cudnn N [--cuda V] -- COMMAND...
                            run a program's own make, cmake or script against the drop-in for
                            cuDNN N. V is the toolkit that it was written for, if not N's usual one
  exec [--cudnn N] [--list] -- PROGRAM...
                            run a program on the drop-in, or list the libraries that it would get
  doctor                    the GPU, the driver, every cuDNN found, and what to change
  doctor PATH               which cuDNN a binary, folder, wheel or Python environment needs, and
                            how to run it on the drop-in
  check [FILE|LINE] [--tune]
                            run problems against a float64 reference; by default a built-in set
  check --random N [--seed S] [--large] [--tune]
                            the same for N random problems, small or of a network's sizes
  run LINE NAME=FILE.npy... run one problem on NumPy files, such as x=x.npy w=w.npy y=y.npy
  bench FILE|LINE [--csv] [--no-tune]
                            time problems beside direct cuDNN calls and the memory floor
  sweep FILE|LINE [--fit]   time every way that each problem could run by default, as CSV; --fit
                            then finds the default rule's thresholds for this GPU
  tune FILE|LINE            time the ways to run each problem, and keep the winners in the file
                            that DNNSHIM_TUNING_FILE names
  --version                 the release

A LINE is a problem, and a FILE has one on each line; a log will do, and - is standard input:
  conv x=8x64x56x56 w=64x64x3x3 pad=1 type=f16 layout=nhwc pass=fwd
The keys are in docs/problem-lines.md, and an unknown one lists those of its op.

The exit status is 0 on success, 1 if a result is wrong or ops cannot run, and 2 on bad input.
build and exec end as their command does.
DNNSHIM_DEVICE, DNNSHIM_CUDNN, DNNSHIM_MAX_VERSION, DNNSHIM_ENGINES, DNNSHIM_BLOCK, DNNSHIM_VERIFY
and DNNSHIM_LOG apply, and on the CPU so do DNNSHIM_THREADS, DNNSHIM_ONEDNN and DNNSHIM_AVX2.)";

const char* const kChoices = "; use build, exec, doctor, check, run, bench, sweep, tune or --help";

int dispatch(const Words& all, const std::string& stand_in) {
  if (all.empty()) reject("no command was given", kChoices);
  const std::string& name = all[0];
  Words words(all.begin() + 1, all.end());
  const bool launches = name == "build" || name == "compile" || name == "exec";
  const Words command = launches ? take_command(words) : Words();
  const auto asks_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  if (name == "help" || asks_help(name) || std::any_of(words.begin(), words.end(), asks_help)) {
    print_line(kUsage);
    return 0;
  }
  if (name == "--version") {
    print_line("dnnshim " + version_text(DNNSHIM_VERSION));
    return 0;
  }
  Arguments arguments(words, stand_in.empty() ? nullptr : &open_cudnn(stand_in));
  if (name == "build") return build(arguments, command);
  if (name == "compile") return compile(arguments, command);
  if (name == "exec") return exec(arguments, command);
  if (name == "doctor") return doctor(arguments);
  if (name == "check") return check(arguments);
  if (name == "run") return run(arguments);
  if (name == "bench") return bench(arguments);
  if (name == "sweep") return sweep(arguments);
  if (name == "tune") return tune(arguments);
  reject("unknown command ", quote(name), kChoices);
}

}  // namespace

bool Arguments::flag(const std::string& name) {
  const size_t before = words_.size();
  words_.erase(std::remove(words_.begin(), words_.end(), name), words_.end());
  return words_.size() < before;
}

std::optional<std::string> Arguments::text(const std::string& name) {
  const auto found = std::find_if(words_.begin(), words_.end(), [&](const std::string& word) {
    return word == name || starts_with(word, name + "=");
  });
  if (found == words_.end()) return std::nullopt;
  const bool apart = *found == name;
  if (apart && found + 1 == words_.end()) reject(name, " needs a number after it");
  std::string value = apart ? found[1] : found->substr(name.size() + 1);
  words_.erase(found, found + (apart ? 2 : 1));
  return value;
}

int64_t Arguments::number(const std::string& name, int64_t fallback, int64_t least, int64_t most) {
  const std::optional<std::string> typed = text(name);
  if (!typed) return fallback;
  int64_t value = 0;
  if (!read_integer(*typed, value) || value < least || value > most) {
    reject(name, " is ", quote(*typed), "; it must be a whole number from ", least, " to ", most);
  }
  return value;
}

const std::vector<std::string>& Arguments::rest() const {
  for (const std::string& word : words_) {
    if (starts_with(word, "--")) reject("unknown option ", quote(word), "; see dnnshim --help");
  }
  return words_;
}

std::shared_ptr<Context> Arguments::open_context() const {
  const Settings settings = Settings::from_environment();
  if (stand_in_ == nullptr) return Context::open(settings);
  return Context::open(settings, std::make_shared<HostDevice>(), stand_in_);
}

void print_line(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

std::string place_of(Context& context) {
  const CudnnHandle* const handle = context.backend().cudnn();
  if (handle == nullptr) return context.device().name();
  return cat(context.device().name(),
             context.device().is_gpu() ? ", cuDNN " : ", stand-in for cuDNN ",
             version_text(handle->cudnn.version()));
}

int run_tool(const std::vector<std::string>& words, const std::string& stand_in) {
  int status = 2;
  try {
    status = dispatch(words, stand_in);
    if (std::ferror(stdout) == 0) return status;
    std::fputs("dnnshim: standard output could not be written\n", stderr);
    return 2;
  } catch (const std::bad_alloc&) {
    std::fputs("dnnshim: out of host memory\n", stderr);
  } catch (const NotStarted& error) {
    std::fprintf(stderr, "dnnshim: %s\n", error.what());
    status = error.status;
  } catch (const Error& error) {
    std::fprintf(stderr, "dnnshim: %s\n", error.what());
    if (error.status() == Status::execution_failed) status = 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dnnshim: %s\n", error.what());
  }
  return status;
}

}  // namespace dnnshim::tool
