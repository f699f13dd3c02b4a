#include "json.h"

#include <algorithm>

namespace resnet {
namespace {

class Parser {
 public:
  Parser(const std::string& text, const File& source) : text_(text), source_(source) {}

  Json document() {
    Json json = value(0);
    if (next() != '\0' || at_ < text_.size()) fail("the end");
    return json;
  }

 private:
  [[noreturn]] void fail(const std::string& wanted) const {
    source_.fail("has damaged JSON: " + wanted + " was expected at byte " + std::to_string(at_));
  }

  // Skips space. 0 at the end.
  char next() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return text_[at_];
  }
  bool take(char wanted) {
    if (next() != wanted) return false;
    ++at_;
    return true;
  }
  void expect(char wanted) {
    if (!take(wanted)) fail(std::string{'\'', wanted, '\''});
  }

  Json value(int depth) {
    constexpr int kDeepest = 32;
    if (depth > kDeepest) fail("a value less than " + std::to_string(kDeepest) + " deep");
    Json json;
    const bool is_object = take('{');
    if (is_object || take('[')) {
      const char close = is_object ? '}' : ']';
      if (take(close)) return json;
      do {
        const std::string key = is_object ? string() : "";
        if (is_object) expect(':');
        json.items.push_back(value(depth + 1));
        json.items.back().key = key;
      } while (take(','));
      expect(close);
    } else if (next() == '"') {
      json.text = string();
    } else {
      json.text = text_.substr(at_, text_.find_first_not_of("0123456789+-.Eaeflnrstu", at_) - at_);
      if (json.text.empty()) fail("a value");
      at_ += json.text.size();
    }
    return json;
  }

  std::string string() {
    expect('"');
    std::string out;
    for (; text_[at_] != '"'; ++at_) {
      if (text_[at_] == '\0') fail("'\"'");
      if (text_[at_] != '\\') {
        out += text_[at_];
      } else if (text_[++at_] == 'u') {
        out += utf8(code_point());
      } else {
        const size_t escape = std::string("\"\\/bfnrt").find(text_[at_]);
        if (escape == std::string::npos) fail("an escape");
        out += "\"\\/\b\f\n\r\t"[escape];
      }
    }
    ++at_;
    return out;
  }

  // From the u of an escape to its last digit.
  unsigned long code_point() {
    const unsigned long first = code_unit();
    if (first >> 10 != 0x36 || text_.compare(at_ + 1, 2, "\\u") != 0) return first;
    at_ += 2;
    return 0x10000 + ((first & 0x3ff) << 10 | (code_unit() & 0x3ff));
  }
  unsigned long code_unit() {
    const std::string digits = text_.substr(at_ + 1, 4);
    if (digits.size() < 4 || digits.find_first_not_of("0123456789abcdefABCDEF") < 4) {
      fail("a code of four digits");
    }
    at_ += 4;
    return std::stoul(digits, nullptr, 16);
  }

  static std::string utf8(unsigned long code) {
    const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    const unsigned long leads[] = {0, 0xc0, 0xe0, 0xf0};
    std::string bytes(1, static_cast<char>(leads[tail] | code >> 6 * tail));
    for (int i = tail - 1; i >= 0; --i) bytes += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
    return bytes;
  }

  const std::string& text_;
  const File& source_;
  size_t at_ = 0;
};

}  // namespace

const Json* Json::find(const std::string& name) const {
  for (const Json& item : items) {
    if (item.key == name) return &item;
  }
  return nullptr;
}

Json parse_json(const std::string& text, const File& source) {
  return Parser(text, source).document();
}

}  // namespace resnet
