// A MirroredTable that is attached to a folder, whose files the test writes and removes.
#pragma once

#include "test/support/lake_file.h"
#include "test/support/mirrored_table.h"

namespace sidekey::test {

class MirroredFolder : public MirroredTable {
 public:
  std::string uri_of(const std::string& path) { return node().path("lake/" + path); }

  // `partitions` are the cells that the path's folders stand for.
  void put_file(const std::string& path, const std::vector<TextColumn>& columns,
                const FileLayout& layout = {}, const std::map<std::string, Text>& partitions = {});
  void remove_file(const std::string& path);
  void attach(const std::map<std::string, Type>& types = {});

 private:
  void forget_rows(const std::string& path);
};

}  // namespace sidekey::test
