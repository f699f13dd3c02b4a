// Runs one of libnd4j's ops on NumPy files.
#include <cstdio>
#include <list>
#include <map>

#include "array_file.h"
#include "core/error.h"
#include "tool/files.h"

namespace nd4j_example {
namespace {

using namespace dnnshim;
using impl::quote;
using impl::reject;

constexpr const char* kUsage =
    "dnnshim-nd4j OP iargs=2,2,1,1,... [targs=1e-5] [bargs=true] in=x.npy,w.npy [out=y.npy] "
    "[type=f32]";

void print_help() {
  std::printf(
      "usage: %s\n\n"
      "  iargs, targs  the integer and the real arguments, in libnd4j's order\n"
      "  bargs         the boolean ones: true or 1, false or 0\n"
      "  in, out       NumPy files; without out, the shapes of the outputs are printed\n"
      "  type          f32, f64, f16 or bf16: converts the inputs, which else keep their type\n\n"
      "DNNSHIM_DEVICE chooses the device. The ops:\n",
      kUsage);
  for (size_t i = 0; dnnshimNd4jGetOpName(i) != nullptr; ++i) {
    std::printf("  %s\n", dnnshimNd4jGetOpName(i));
  }
}

// The KEY=LIST arguments.
class Lists {
 public:
  Lists(char** first, char** last) {
    std::string* open = nullptr;
    for (; first != last; ++first) {
      const std::string word = *first;
      const size_t equals = word.find('=');
      const std::string key = impl::lower_case(word.substr(0, equals));
      const bool known = key == "iargs" || key == "targs" || key == "bargs" || key == "in" ||
                         key == "out" || key == "type";
      if (known && equals != std::string::npos) {
        if (texts_.count(key) > 0) reject(key, " is given twice; join its values with commas");
        open = &(texts_[key] = word.substr(equals + 1));
      } else if (open != nullptr && !open->empty() && open->back() == ',') {
        *open += word;  // the shell cut a list at the space after a comma
      } else {
        reject(quote(word), " is not iargs=, targs=, bargs=, in=, out= or type=; usage: ", kUsage);
      }
    }
  }

  std::vector<std::string> items(const std::string& key) const {
    const auto found = texts_.find(key);
    std::string_view text = found != texts_.end() ? impl::trim(found->second) : "";
    // As Java and C++ print and write a list.
    const std::string ends = text.size() > 1 ? std::string{text.front(), text.back()} : "";
    if (ends == "[]" || ends == "{}") text = impl::trim(text.substr(1, text.size() - 2));
    std::vector<std::string> items;
    if (text.empty()) return items;
    for (const std::string& item : impl::split(text, ',')) {
      items.emplace_back(impl::trim(item));
      if (items.back().empty()) reject(key, " has an empty item in ", quote(text));
    }
    return items;
  }

  template <class T, class Read>
  std::vector<T> numbers(const std::string& key, Read read, const char* kind) const {
    std::vector<T> values;
    for (const std::string& item : items(key)) {
      if (!read(item, values.emplace_back())) {
        reject(key, " has ", quote(item), " at index ", values.size() - 1, ", which is not ", kind);
      }
    }
    return values;
  }

 private:
  std::map<std::string, std::string> texts_;
};

bool read_flag(const std::string& text, unsigned char& flag) {
  const std::string word = impl::lower_case(text);
  flag = word == "true" || word == "1" ? 1 : 0;
  return flag == 1 || word == "false" || word == "0";
}

void run(const std::string& op, const Lists& lists) {
  nd4j::Call call(op);
  call.iargs(lists.numbers<int64_t>("iargs", impl::read_integer, "an integer of 64 bits"));
  call.targs(lists.numbers<double>("targs", impl::read_real, "a number"));
  const auto flags = lists.numbers<unsigned char>("bargs", read_flag, "true, false, 1 or 0");
  call.bargs({flags.begin(), flags.end()});
  std::optional<dnnshimDataType_t> type;
  if (!lists.items("type").empty()) type = type_named(impl::join(lists.items("type"), ","));

  const Handle handle;
  std::list<DeviceArray> inputs;
  for (const std::string& path : lists.items("in")) {
    // The extents of a result are read on the host.
    const bool is_extents = inputs.empty() && (op == "deconv2d_tf" || op == "conv2d_input_bp");
    const DeviceArray& input =
        inputs.emplace_back(is_extents ? DeviceArray::load(Handle("cpu"), path, DNNSHIM_DATA_DOUBLE)
                                       : DeviceArray::load(handle, path, type));
    call.input(input.data(), input.shape());
  }
  const std::vector<nd4j::ShapeInfo> shapes = call.output_shapes();
  const std::vector<std::string> paths = lists.items("out");
  if (paths.empty()) {
    for (const nd4j::ShapeInfo& shape : shapes) {
      std::vector<std::string> extents;
      for (const int64_t extent : shape.extents()) extents.push_back(std::to_string(extent));
      std::printf("%s\n", impl::join(extents, "x").c_str());
    }
    return;
  }
  if (paths.size() != shapes.size()) {
    reject("out names ", paths.size(), paths.size() == 1 ? " file" : " files", ", but it has ",
           shapes.size(), shapes.size() == 1 ? " output" : " outputs");
  }

  std::list<DeviceArray> outputs;
  std::list<tool::OutputFile> files;
  for (size_t i = 0; i < shapes.size(); ++i) {
    files.emplace_back(paths[i]);
    outputs.emplace_back(handle, inputs.back().type(), shapes[i].extents());
    call.output(outputs.back().data(), outputs.back().shape());
  }
  call.run(handle);
  auto file = files.begin();
  for (const DeviceArray& output : outputs) (file++)->write(output.file_bytes());
  for (tool::OutputFile& written : files) written.commit();
}

}  // namespace
}  // namespace nd4j_example

int main(int argc, char** argv) {
  const std::string op = argc > 1 ? argv[1] : "";
  const auto asks_for_help = [](const std::string& word) {
    return word == "-h" || word == "--help";
  };
  if (op == "help" || std::any_of(argv, argv + argc, asks_for_help)) {
    nd4j_example::print_help();
    return 0;
  }
  try {
    if (op.empty() || op.find('=') != std::string::npos) {
      throw std::invalid_argument(std::string("the op comes first; usage: ") +
                                  nd4j_example::kUsage);
    }
    try {
      nd4j_example::run(op, nd4j_example::Lists(argv + 2, argv + argc));
    } catch (const dnnshim::impl::Error& error) {
      throw std::runtime_error(dnnshim::impl::cat(op.substr(0, 40), ": ", error.what()));
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dnnshim-nd4j: %s\n", error.what());
    return 2;
  }
}
