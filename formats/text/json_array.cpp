#include "formats/text/json_array.h"

#include "shared/base/text.h"

namespace sidekey {
namespace {

// Where the comma or bracket after the first element is, if `text` reaches that far.
std::optional<size_t> element_end(std::string_view text) {
  size_t depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      in_string = c != '"';
      if (c == '\\') ++i;
    } else if (depth == 0 && (c == ',' || c == ']' || c == '}')) {
      return i;
    } else {
      in_string = c == '"';
      if (c == '{' || c == '[') ++depth;
      if (c == '}' || c == ']') --depth;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<char> JsonArrayElements::peek() {
  while (true) {
    const std::string_view unread = text_.unread();
    text_.consume(std::min(unread.find_first_not_of(" \t\r\n"), unread.size()), 0);
    if (!text_.unread().empty()) return text_.unread()[0];
    if (text_.ended()) return std::nullopt;
    text_.fill();
  }
}

void JsonArrayElements::refuse_here(std::string_view problem) const {
  refuse("the array in {} {}, after {} element{}", quote(file_.input.name), problem, text_.lines(),
         text_.lines() == 1 ? "" : "s");
}

std::optional<std::string_view> JsonArrayElements::next() {
  if (closed_) return std::nullopt;
  if (peek() == ']') {
    closed_ = true;
    text_.consume(1, 0);
    if (peek()) refuse_here("is followed by " + quote(text_.unread()));
    return std::nullopt;
  }
  if (!std::exchange(is_first_, false)) {
    if (peek() != ',') refuse_here("has " + quote(text_.unread()) + " in place of a comma");
    text_.consume(1, 0);
    peek();
  }
  while (true) {
    if (const auto size = element_end(text_.unread())) {
      const std::string_view element = text_.unread().substr(0, *size);
      if (element.empty()) refuse_here("has " + quote(text_.unread()) + " in place of an element");
      text_.consume(*size, 1);
      return element;
    }
    if (text_.ended()) refuse_here("is never closed, so the file is cut short");
    text_.fill();
  }
}

}  // namespace sidekey
