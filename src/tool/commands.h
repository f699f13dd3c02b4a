// The tool's commands. Each returns the exit status, and throws on bad input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/context.h"

namespace dnnshim::tool {

using namespace impl;

class Arguments {
 public:
  Arguments(std::vector<std::string> words, const Cudnn* stand_in)
      : words_(std::move(words)), stand_in_(stand_in) {}

  // These remove what they find.
  bool flag(const std::string& name);
  std::optional<std::string> text(const std::string& name);
  int64_t number(const std::string& name, int64_t fallback, int64_t least, int64_t most);
  // What is left. Rejects options that nobody took.
  const std::vector<std::string>& rest() const;

  const Cudnn* stand_in() const { return stand_in_; }
  // On the device that the environment chooses, or on the host with the stand-in.
  std::shared_ptr<Context> open_context() const;

 private:
  std::vector<std::string> words_;
  const Cudnn* stand_in_;
};

int doctor(Arguments& arguments);
int doctor_program(const std::string& path);
int check(Arguments& arguments);
int run(Arguments& arguments);
int bench(Arguments& arguments);
int sweep(Arguments& arguments);
int tune(Arguments& arguments);
int build(Arguments& options, const std::vector<std::string>& command);
int compile(Arguments& options, const std::vector<std::string>& command);
int exec(Arguments& options, const std::vector<std::string>& command);

// The whole tool, for the words after the program's name. `stand_in` is the path of a library that
// computes on the host, or empty.
int run_tool(const std::vector<std::string>& words, const std::string& stand_in = "");

void print_line(const std::string& line);
// "CPU", or the GPU and its cuDNN.
std::string place_of(Context& context);

}  // namespace dnnshim::tool
