// A folder of Parquet files that another program keeps changing, and a model of every state that it
// has been in.
#pragma once

#include "test/simulation/cluster.h"
#include "test/simulation/tally.h"
#include "test/simulation/text_condition.h"

namespace sidekey::sim {

inline const std::string attached_name = "attached";

struct AttachedQuery {
  std::vector<TextCondition> conditions;
  bool any_suffices = false;  // Joins them with OR instead of AND.
  bool covered = false;       // Asks only for the column of the first.
  uint64_t page_rows = 0;
};

// Its columns all hold text. cf:a is a digit, cf:b is a word, and cf:p comes from the file's
// folder.
class AttachedTable {
 public:
  static inline const std::vector<std::string> columns{"cf:a", "cf:b", "cf:p"};

  // Puts the first files in the bucket.
  AttachedTable(Cluster& cluster, Tally& tally);

  static Submit attach_request();
  // A file comes, goes, is overwritten, or comes back as it once was.
  void change_a_file();
  // The text of a random cell, from any state that the folder has been in.
  std::string sample(const std::string& column);

  // The answer must be that of the model at some moment of the query. As the command does, it
  // starts over if a file changes under it; that file must really have changed.
  Answer read(Client& client, const AttachedQuery& query, const std::string& index);

 private:
  using FileRow = std::map<std::string, std::string>;  // By column. A missing cell is empty.
  using Folder = std::map<std::string, std::vector<FileRow>>;  // By uri.

  void put_file(Folder& folder, const std::string& uri, std::vector<FileRow> rows);
  void put_random_file(Folder& folder, uint64_t place);
  const Folder::value_type& random_file(const Folder& folder);
  [[nodiscard]] bool has_changed_since(size_t state, const std::string& uri) const;
  Answer read_once(Client& client, const AttachedQuery& query, const std::string& index);
  static std::vector<TextRow> expected_rows(const Folder& folder, const AttachedQuery& query);

  World& world_;
  Bucket& bucket_;
  Tally& tally_;
  std::vector<Folder> history_;
};

}  // namespace sidekey::sim
