#include "core/line_reader.h"

#include <algorithm>

#include "core/error.h"

namespace dnnshim::impl {

int choose(const std::string& what, const std::string& value,
           const std::vector<std::string>& names) {
  const auto found = std::find(names.begin(), names.end(), value);
  if (found == names.end()) {
    reject("unknown ", what, " ", quote(value), "; use ", alternatives(names));
  }
  return static_cast<int>(found - names.begin());
}

int64_t whole(const std::string& key, const std::string& text, const char* hint) {
  int64_t value = 0;
  if (!read_integer(text, value)) {
    reject(key, " has ", quote(text), ", which is not a whole number that fits 64 bits", hint);
  }
  return value;
}

std::vector<std::string> per_axis(const std::string& key, const std::string& text, int axes) {
  std::vector<std::string> parts = split(text, 'x');
  if (parts.size() == 1) parts.assign(axes, text);
  if (static_cast<int>(parts.size()) != axes) {
    reject(key, " is ", quote(text), ", with ", parts.size(), " values; give one, or ", axes);
  }
  return parts;
}

LineReader::LineReader(const std::vector<std::string>& words) {
  for (size_t i = 1; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    if (equals == std::string::npos) reject(quote(words[i]), " is not of the form key=value");
    std::string key = words[i].substr(0, equals);
    if (find(key) != left_.end()) reject(quote(key), " is given twice");
    left_.emplace_back(std::move(key), words[i].substr(equals + 1));
  }
}

LineReader::Pairs::iterator LineReader::find(const std::string& key) {
  return std::find_if(left_.begin(), left_.end(), [&](const auto& p) { return p.first == key; });
}

std::optional<std::string> LineReader::take(const std::string& key) {
  if (!contains(key, ".")) known_.push_back(key);
  const auto found = find(key);
  if (found == left_.end()) return std::nullopt;
  std::string value = found->second;
  left_.erase(found);
  return value;
}

std::string LineReader::require(const std::string& key, const char* example) {
  auto value = take(key);
  if (!value) reject(key, " is missing; give it as in ", key, "=", example);
  return *value;
}

int LineReader::choice(const std::string& key, const std::vector<std::string>& names,
                       int fallback) {
  const auto value = take(key);
  return value ? choose(key, *value, names) : fallback;
}

Type LineReader::type(const std::string& key, Type fallback) {
  return static_cast<Type>(choice(key, {"f32", "f16", "bf16", "f64"}, static_cast<int>(fallback)));
}

int64_t LineReader::integer(const std::string& key, int64_t fallback) {
  const auto value = take(key);
  return value ? whole(key, *value) : fallback;
}

double LineReader::real(const std::string& key, double fallback) {
  const auto text = take(key);
  if (text && !read_real(*text, fallback)) {
    reject(key, " is ", quote(*text), ", which is not a number such as 0.5 or 1e-5");
  }
  return fallback;
}

Layout LineReader::shape(const char* key, const char* example, Type type) {
  const std::vector<std::string> parts = split(require(key, example), 'x');
  if (parts.size() > kMaxRank) {
    reject(key, " has rank ", parts.size(), "; the most is ", kMaxRank);
  }
  Extents dims{};
  for (size_t i = 0; i < parts.size(); ++i)
    dims[i] = whole(key, parts[i], "; write a shape as 1x3x8x8");
  return packed(type, static_cast<int>(parts.size()), dims, format, key);
}

bool LineReader::axes(const std::string& key, int count, int64_t* values, const char* example) {
  const std::optional<std::string> text = example != nullptr ? require(key, example) : take(key);
  if (!text) return false;
  const std::vector<std::string> parts = per_axis(key, *text, count);
  for (int i = 0; i < count; ++i)
    values[i] = whole(key, parts[i], "; join one for each axis as in 2x1");
  return true;
}

void LineReader::optional_tensors(const Problem& p) {
  std::vector<std::string> names;
  std::vector<Slot> slots;
  for (const Role& role : roles_of(p)) {
    if (role.need != Need::usual && role.need != Need::extra) continue;
    names.emplace_back(name_of(role.operand));
    slots.push_back(role.slot);
  }
  for (const bool wanted : {true, false}) {
    const auto named = take(wanted ? "with" : "without");
    if (!named) continue;
    for (const std::string& name : split(*named, ',')) {
      present[slots[choose("optional tensor", name, names)]] = wanted;
    }
  }
}

void LineReader::reject_unknown(Op op) const {
  if (left_.empty()) return;
  reject("unknown key ", quote(left_.front().first), "; ", name_of(op), " takes ",
         alternatives(known_));
}

}  // namespace dnnshim::impl
