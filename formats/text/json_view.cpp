#include "formats/text/json_view.h"

#include <boost/json/parse.hpp>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {

boost::json::value parse_json(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = predicate_depth_max;
  options.numbers = boost::json::number_precision::precise;
  // Statistics that were cut short may end in half a character, and a bound may be a bare NaN.
  options.allow_invalid_utf8 = options.allow_invalid_utf16 = options.allow_infinity_and_nan = true;
  boost::system::error_code error;
  boost::json::value parsed = boost::json::parse(text, error, {}, options);
  if (error) refuse("its JSON is damaged or cut short ({})", error.message());
  return parsed;
}

void JsonView::refuse_as(std::string_view wanted) const {
  refuse("{} should be {}", printable(name_), wanted);
}

std::optional<JsonView> JsonView::find(std::string_view member) const {
  if (!value_->is_object()) refuse_as("an object");
  const auto* found = value_->get_object().find(member);
  if (found == value_->get_object().end() || found->value().is_null()) return std::nullopt;
  return JsonView(found->value(), found->key());
}

JsonView JsonView::operator[](std::string_view member) const {
  const auto found = find(member);
  if (!found) refuse("{} lacks {}", printable(name_), quote(member));
  return *found;
}

std::vector<JsonView> JsonView::members() const {
  if (!value_->is_object()) refuse_as("an object");
  std::vector<JsonView> all;
  for (const auto& member : value_->get_object()) all.emplace_back(member.value(), member.key());
  return all;
}

std::vector<JsonView> JsonView::items() const {
  if (!value_->is_array()) refuse_as("a list");
  std::vector<JsonView> all;
  for (const boost::json::value& item : value_->get_array()) all.emplace_back(item, name_);
  return all;
}

std::string_view JsonView::text() const {
  if (!value_->is_string()) refuse_as("text");
  return value_->get_string();
}

int64_t JsonView::integer() const {
  if (!value_->is_int64()) refuse_as("a whole number");
  return value_->get_int64();
}

uint64_t JsonView::count() const {
  if (integer() < 0) refuse_as("0 or more");
  return integer();
}

std::vector<JsonView> JsonView::items_of(std::string_view member) const {
  const auto found = find(member);
  return found ? found->items() : std::vector<JsonView>();
}

std::string_view JsonView::text_of(std::string_view member) const {
  const auto found = find(member);
  return found ? found->text() : std::string_view();
}

int64_t JsonView::integer_of(std::string_view member, int64_t otherwise) const {
  const auto found = find(member);
  return found ? found->integer() : otherwise;
}

}  // namespace sidekey
