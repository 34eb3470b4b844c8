#pragma once

#include "tables/lake/logged_field.h"

namespace sidekey {

// A nested value is JSON text, in the shape that its file has. This gives it the table's shape:
// members are renamed, reordered, added and dropped, and values are widened.
class Reshaper {
 public:
  // Refuses shapes of which one cannot have become the other.
  Reshaper(const FileField& stored, const LoggedField& wanted);

  [[nodiscard]] bool changes_nothing() const { return changes_nothing_; }
  void rewrite(Column& cells) const;

 private:
  struct Member {
    std::string label;  // Its name as JSON, and a colon.
    // Positions among the file's members and in `children_`. Unset if the file lacks it.
    std::optional<size_t> stored;
    size_t child = 0;
    std::string absent_json;
  };

  void plan_members(const FileField& stored, const LoggedField& wanted);
  void write(std::string_view json, std::string& out) const;
  void write_key(std::string_view json, std::string& out) const;
  [[nodiscard]] std::string widened(std::string_view json) const;

  Nesting nesting_;
  Type from_;
  Type to_;
  bool changes_nothing_ = true;
  std::vector<Reshaper> children_;
  std::vector<Member> members_;
};

}  // namespace sidekey
