#pragma once

#include <string>
#include <vector>

#include "test/support/cli.h"

namespace sidekey::test {

using Lines = std::vector<std::string>;

// A data directory of its own, with room beside it for the test's files.
class Sandbox : private TemporaryDirectory, public Cli {
 public:
  // With SIDEKEY_TEST_STORE=s3 its store is on an S3 server that the process's tests share.
  Sandbox();

  using TemporaryDirectory::operator/;

  void load_csv(const std::string& table, std::string_view csv, const Words& options = {}) const;
  // Builds, and returns the store files that this added.
  [[nodiscard]] Lines build_files(const Words& arguments) const;

  // As the store names them, in ascending order.
  [[nodiscard]] Lines store_files(const std::string& folder = "data") const;
  [[nodiscard]] std::string store_path(const std::string& name) const;
  // All that a refused command must leave alone: tables, their indexes and the store's files.
  [[nodiscard]] std::string state() const;
  // One field of `show`, for each index in name order.
  [[nodiscard]] Lines shown(const std::string& table, const std::string& field) const;

  // A query's CSV lines, without the header. Fails the test unless it used just `index`, or none
  // if that is empty.
  [[nodiscard]] Lines answer(const Words& query, const std::string& index) const;
  // Checks that `index` and a forced scan both give `expected`, in any order.
  void check_exact(const Words& query, const std::string& index, const Lines& expected) const;
};

Words operator+(Words first, const Words& second);
Lines split(std::string_view text, char separator);

// Ignores order, and reports the first difference rather than every line.
void check_same_lines(Lines found, Lines expected);
void check_failure(const Outcome& outcome, int status, const Words& mentions);

void flip_middle_byte(const std::string& path);
Outcome run_program(const Words& words);

}  // namespace sidekey::test
