#include "shared/expression/java_regex.h"

#include <algorithm>

#include "shared/base/error.h"

namespace sidekey {
namespace {

[[noreturn]] void refuse_form(std::string_view form) {
  refuse("{} is not supported in a regular expression", form);
}

class Translator {
 public:
  explicit Translator(std::string_view pattern)
      : rest_(pattern),
        is_ascii_(std::ranges::all_of(pattern, [](unsigned char c) { return c < 0x80; })) {}

  TranslatedRegex run() {
    while (!rest_.empty()) {
      if (rest_[0] == '\\' && rest_.size() > 1)
        take_escape();
      else
        in_class_ ? take_in_class() : take_plain();
    }
    if (!has_dollar_) result_.before_line_end.clear();
    return std::move(result_);
  }

 private:
  void replace(size_t size, std::string_view text) {
    result_.on_whole += text;
    result_.before_line_end += text;
    rest_.remove_prefix(size);
  }
  void copy(size_t size) { replace(std::min(size, rest_.size()), rest_.substr(0, size)); }

  void take_class_escape(std::string_view members, bool negated) {
    if (in_class_ && negated) refuse_form(fmt::format("{} inside [...]", rest_.substr(0, 2)));
    replace(2,
            in_class_ ? std::string(members) : fmt::format("[{}{}]", negated ? "^" : "", members));
  }

  void take_escape() {
    const char letter = rest_[1];
    if (letter >= '1' && letter <= '9') refuse_form("a reference to an earlier group");
    if (letter == 'C') refuse_form("\\C");
    if (letter == 'Q') {
      copy(std::min(rest_.find("\\E", 2), rest_.size()) + 2);
    } else if (letter == 's' || (letter == 'S' && !in_class_)) {
      take_class_escape(R"(\s\x0B)", letter == 'S');
    } else if (letter == 'v' || letter == 'V') {
      take_class_escape(R"(\n-\r\x{85}\x{2028}\x{2029})", letter == 'V');
    } else if (letter == 'Z' && !in_class_) {
      take_dollar(2);
    } else if (letter == 'z' && !in_class_) {
      result_.on_whole += "\\z";
      result_.before_line_end += R"([^\s\S])";
      rest_.remove_prefix(2);
    } else {
      copy(2);
    }
  }

  void take_dollar(size_t size) {
    has_dollar_ = true;
    replace(size, "\\z");
    if (rest_.starts_with('\\') || rest_.starts_with('\n') || rest_.starts_with('\r'))
      refuse_form("a line end or an escape after $");
  }

  void take_in_class() {
    if (rest_.starts_with("&&")) refuse_form("&& inside [...]");
    if (rest_[0] == '[') refuse_form("[ inside [...]");
    in_class_ = rest_[0] != ']';
    copy(1);
  }

  void take_plain() {
    if (rest_[0] == '$') {
      take_dollar(1);
      return;
    }
    if (rest_.starts_with("(?")) {
      const std::string_view flags = rest_.substr(2, rest_.find_first_of(":)<-=!", 2) - 2);
      if (flags.contains('m') || flags.contains('U')) refuse_form("the flag m or U");
      // Java folds only the letters of ASCII.
      if (flags.contains('i') && !is_ascii_) refuse_form("the flag i beside letters outside ASCII");
    }
    in_class_ = rest_[0] == '[';
    copy(1);
    // To both, a bracket that comes first is one of the class's characters.
    if (in_class_ && rest_.starts_with('^')) copy(1);
    if (in_class_ && rest_.starts_with(']')) copy(1);
  }

  std::string_view rest_;
  bool is_ascii_;
  bool in_class_ = false;
  bool has_dollar_ = false;
  TranslatedRegex result_;
};

}  // namespace

TranslatedRegex translate_java_regex(std::string_view pattern) { return Translator(pattern).run(); }

std::string_view without_last_line_end(std::string_view text) {
  for (const std::string_view end : {"\r\n", "\n", "\r", "\u0085", "\u2028", "\u2029"})
    if (text.ends_with(end)) return text.substr(0, text.size() - end.size());
  return text;
}

}  // namespace sidekey
