// Runs the real binary, as a user would.
#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <vector>

#include "cli/drill/process.h"
#include "cli/drill/temporary_directory.h"

namespace sidekey::test {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  // Each line of `out` as JSON.
  [[nodiscard]] std::vector<boost::json::value> rows() const;
};

// A sidekey command that runs in the background.
class Sidekey {
 public:
  explicit Sidekey(Words words);

  Process& process() { return process_; }
  [[nodiscard]] std::string err_so_far() const;
  Outcome wait();

 private:
  TemporaryDirectory output_;
  Process process_;
};

// Runs commands on one data directory or cluster.
class Cli {
 public:
  // As in {"--data", directory} or {"--connect", addresses}.
  explicit Cli(Words place) : place_(std::move(place)) {}

  [[nodiscard]] std::unique_ptr<Sidekey> start(Words words) const;
  [[nodiscard]] Outcome run(Words words) const { return start(std::move(words))->wait(); }
  // Fails the test unless the command succeeds.
  void ok(Words words) const;
  // The rows that a command which must succeed prints as JSON Lines.
  [[nodiscard]] std::vector<boost::json::value> rows(Words words) const;

 private:
  Words place_;
};

std::string read_file(const std::string& path);
// Returns `path`.
std::string write_file(const std::string& path, std::string_view bytes);

std::string binary_path();
// The path of a file in this repository.
std::string source_path(const std::string& name);
// The path of a file in ../shared/data. Skips the test, and says so, if it is absent.
std::string shared_data(const std::string& name);

}  // namespace sidekey::test
