// What the random histories of loaded and of attached tables share.
#pragma once

#include "test/query/condition_maker.h"

namespace sidekey::test {

// How often each way to an answer with rows in it was taken.
using Tally = std::map<std::string, int>;

// Fails the test unless zone and table indexes gave answers in every way that they can.
void check_every_kind_served(Tally& tally);

class History {
 public:
  virtual ~History() = default;

 protected:
  History(uint32_t seed, Tally& tally) : dice_(seed), tally_(tally) {}

  virtual MirroredTable& table() = 0;
  // Numbers that rise as the rows change.
  [[nodiscard]] virtual uint64_t version_of(const Index& index) const = 0;
  [[nodiscard]] virtual uint64_t version_of(const Table& table) const = 0;

  std::vector<TestColumn> some_columns(size_t count_max);
  static Names names_of(const std::vector<TestColumn>& columns);
  Index some_index();
  CreateZoneIndex some_zone_index(const std::string& name, const std::string& kind);
  TableIndexRequest some_table_index(const std::string& name);

  // Checks the answer by the planner's choice, by an index that is forced, and by a scan. The
  // request may name the index.
  void ask(QueryRequest request, const RowTest& test);
  // Asks what the index is likely to serve.
  void probe(const IndexDef& index, int queries = 4);

  // NOLINTBEGIN(*-non-private-member-variables-in-classes)
  Dice dice_;
  Tally& tally_;
  std::vector<TestColumn> columns_;
  // NOLINTEND(*-non-private-member-variables-in-classes)

 private:
  std::optional<QueryPage> ask_through_some_index(const Table& described, QueryRequest request,
                                                  const RowTest& test);
  void count(const Table& described, const QueryPage& answer, const std::string& how);
};

}  // namespace sidekey::test
