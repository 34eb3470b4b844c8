// A scratch file with a record for each column, of which any few can be read without the rest:
// sealed records, and then the offset of each and of their end.
#pragma once

#include <functional>

#include "shared/store/data_file.h"

namespace sidekey {

class SketchWriter {
 public:
  SketchWriter(Store& store, std::string name)
      : file_(store, std::move(name), Durability::scratch) {}

  void add(std::string record);
  // Its `rows` are its records.
  DataFile finish();

 private:
  DataFileWriter file_;
  std::string offsets_;
};

// Gives `visit` `count` records from `first` on, each with its place among them. Every failure
// names the file, so that its task is run again.
void read_sketches(Store& store, const DataFile& file, size_t first, size_t count,
                   const std::function<void(size_t, std::string_view)>& visit);

}  // namespace sidekey
