// Reads JSON that another program wrote. Whatever is missing or of another type is refused by name.
#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <vector>

namespace sidekey {

boost::json::value parse_json(std::string_view text);

// It points into a value, which must outlive it. A member that is null counts as absent.
class JsonView {
 public:
  explicit JsonView(const boost::json::value& value, std::string_view name = "its JSON")
      : value_(&value), name_(name) {}

  [[nodiscard]] const boost::json::value& value() const { return *value_; }
  [[nodiscard]] std::string_view name() const { return name_; }

  [[nodiscard]] std::optional<JsonView> find(std::string_view member) const;
  [[nodiscard]] JsonView operator[](std::string_view member) const;
  // In their own order, null ones too.
  [[nodiscard]] std::vector<JsonView> members() const;
  [[nodiscard]] std::vector<JsonView> items() const;

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] int64_t integer() const;
  // A whole number that is not negative.
  [[nodiscard]] uint64_t count() const;

  // For members that may be absent.
  [[nodiscard]] std::vector<JsonView> items_of(std::string_view member) const;
  [[nodiscard]] std::string_view text_of(std::string_view member) const;
  [[nodiscard]] int64_t integer_of(std::string_view member, int64_t otherwise) const;

 private:
  [[noreturn]] void refuse_as(std::string_view wanted) const;

  const boost::json::value* value_;
  std::string_view name_;
};

}  // namespace sidekey
