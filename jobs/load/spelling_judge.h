// Settles each column's type and spelling from the evidence of a whole load.
#pragma once

#include <span>

#include "jobs/load/load_spec.h"

namespace sidekey {

struct Reading {
  Type type;
  Spelling spelling = Spelling::plain;
  std::string note;  // For the user, if the column is not what it may seem.
};

// A column goes by the user's options, else by its own cells, else by the other columns'. Where
// none of these tells what a cell means, the load is refused.
class SpellingJudge {
 public:
  SpellingJudge(const LoadRequest& request, std::span<const FileShape> shapes);

  // For both, `given` is the type that the table, the user or the file has for the column.
  // REQUIRES: every column is heard before any is judged.
  void hear(const FileColumn& column, std::optional<Type> given);
  [[nodiscard]] Reading judge(const FileColumn& column, std::optional<Type> given) const;

 private:
  [[nodiscard]] Reading infer(const FileColumn& column) const;
  // Refuses to settle one file's cells by a file that may come from another country.
  void require_alike_files(const FileColumn& column, Sign one, Sign other) const;
  [[nodiscard]] Spelling number_spelling(const FileColumn& column, bool typed) const;
  [[nodiscard]] Spelling date_spelling(const FileColumn& column) const;

  const LoadRequest& request_;
  // Decimal commas are the rule between semicolons, and rare between commas.
  bool has_commas_ = false;
  bool has_semicolons_ = false;
  bool has_other_forms_ = false;  // Some file is not delimited by semicolons.
  SpellingEvidence others_;       // Only its signs.
};

}  // namespace sidekey
