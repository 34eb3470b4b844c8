#include "query/zone_access.h"

#include <algorithm>

#include "indexes/zones/properties.h"

namespace sidekey {
namespace {

// Changed rows are read one by one, which past half the table costs more than a scan.
bool is_far_behind(const AccessQuestion& question, const Index& index) {
  constexpr uint64_t few_rows = 4096;
  return question.changed_rows(index) > std::max(few_rows, question.rows / 2);
}

bool is_usable(const AccessQuestion& question, const Index& index) {
  return index.state == IndexState::active && kind_of(index.def).as_zones() != nullptr &&
         !is_far_behind(question, index);
}

ZoneSearch search_for(const AccessQuestion& question, const Index& index, const ValueTest& test) {
  // A cell that has expired since is missing now, wherever it was.
  if (index.def.key[0].column != test.column || test.values.is_everything() ||
      (test.values.missing && question.may_be_expired(index)))
    return {};
  return zone_kind(index.def.kind).search(index.def, test);
}

std::optional<ZoneAccess> access_for(const AccessQuestion& question,
                                     std::span<const Index* const> indexes, const ValueTest& test) {
  ZoneAccess access{.any = test.kind == ValueTest::Kind::any};
  for (const ValueTest& child : test.children) {
    if (auto narrower = access_for(question, indexes, child))
      access.children.push_back(std::move(*narrower));
    else if (access.any)
      return std::nullopt;
  }
  for (const Index* index : indexes)
    if (ZoneSearch search =
            test.kind == ValueTest::Kind::values ? search_for(question, *index, test) : nullptr)
      access.children.push_back({.index = index, .search = std::move(search)});
  return access.children.empty() ? std::nullopt : std::optional(std::move(access));
}

bool serves_some_branch(const AccessQuestion& question, const Index& index, const ValueTest& test) {
  if (test.kind == ValueTest::Kind::values)
    return static_cast<bool>(search_for(question, index, test));
  return std::ranges::any_of(test.children, [&](const ValueTest& child) {
    return serves_some_branch(question, index, child);
  });
}

std::string reason_against_zones(const AccessQuestion& question, const Index& index,
                                 std::string_view instead) {
  const ColumnDef& column = index.def.key[0].column;
  if (index.state != IndexState::active) return fmt::format("it is {}", state_name(index.state));
  if (!std::ranges::contains(question.tested.columns, column))
    return fmt::format("the condition does not test {}", column.name);
  if (!instead.empty()) return std::string(instead);
  if (is_far_behind(question, index)) return "most rows have changed since it was built";
  if (serves_some_branch(question, index, question.test))
    return "no index serves the other side of an OR";
  if (const std::string_view served = zone_kind(index.def.kind).served_tests(); !served.empty())
    return fmt::format("it serves only {}", served);
  return fmt::format("a {} index does not serve such a test of {}", index.def.kind, column.name);
}

}  // namespace

std::optional<ZoneAccess> choose_zones(const AccessQuestion& question, const Index* forced) {
  std::vector<const Index*> usable;
  for (const auto& [name, index] : question.table.indexes)
    if (forced != nullptr ? &index == forced : is_usable(question, index)) usable.push_back(&index);
  return usable.empty() ? std::nullopt : access_for(question, usable, question.test);
}

std::vector<const Index*> indexes_of(const ZoneAccess& access) {
  if (access.index != nullptr) return {access.index};
  std::vector<const Index*> indexes;
  for (const ZoneAccess& child : access.children)
    for (const Index* index : indexes_of(child))
      if (!std::ranges::contains(indexes, index)) indexes.push_back(index);
  return indexes;
}

Candidates combine_zones(
    const ZoneAccess& access,
    const std::function<Candidates(const Index&, const ZoneSearch&)>& nominate) {
  if (access.index != nullptr) return nominate(*access.index, access.search);
  Candidates found = combine_zones(access.children[0], nominate);
  for (const ZoneAccess& child : std::span(access.children).subspan(1))
    if (access.any || !found.empty())
      found = (access.any ? unite : intersect)(found, combine_zones(child, nominate));
  return found;
}

PlanNote explain_zones(const AccessQuestion& question, const Index& index, bool used,
                       std::string_view instead) {
  if (!used)
    return {.path = index.def.name, .reason = reason_against_zones(question, index, instead)};
  std::string reason = fmt::format("it rules out {} by {}",
                                   zones_are_partitions(index.def) ? "partitions" : "stripes",
                                   index.def.key[0].column.name);
  reason += describe_changed_rows(question, index);
  return {.path = index.def.name, .used = true, .reason = reason};
}

}  // namespace sidekey
