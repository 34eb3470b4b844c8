#pragma once

#include "test/simulation/index_recipes.h"
#include "test/simulation/tally.h"
#include "test/simulation/users.h"

namespace sidekey::sim {

// Runs the jobs of one index. Only one user may do so, and any may ask().
class IndexOwner {
 public:
  // Reads through the index of that name, or as any_index says, and checks the answer.
  using CheckedRead = std::function<Answer(const std::string& index)>;

  IndexOwner(IndexRecipe recipe, Tally& tally) : recipe_(std::move(recipe)), tally_(tally) {}

  [[nodiscard]] const std::string& column() const { return recipe_.column; }

  // Tries until the index is built.
  void build(Client& client);
  // Updates it, verifies it, or drops it and builds it again. REQUIRES: it is built.
  void do_random_chore(Client& client);
  // Leaves the choice to the planner if the index is not there, or does not serve the condition.
  Answer ask(const CheckedRead& read);

 private:
  void run(Client& client, const Submit& submit, const std::string& counted_as);
  void count(const std::string& what);

  IndexRecipe recipe_;
  Tally& tally_;
};

// No names means every built index. Returns false if the job failed before it could tell.
bool verify_indexes(Client& client, const std::string& table,
                    const std::vector<std::string>& names = {});
// Whether a query was refused because of the index that it named.
bool says_index_is_unfit(const Error& error);

}  // namespace sidekey::sim
