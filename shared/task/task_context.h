#pragma once

#include <vector>

#include "shared/store/file_name.h"
#include "shared/store/store.h"

namespace sidekey {

class Sources;

struct TaskResources {
  Store& store;
  size_t memory_bytes;
  Sources& sources;
};

// What one attempt works with.
class TaskContext {
 public:
  TaskContext(TaskResources resources, FileOwner owner) : resources_(resources), owner_(owner) {}
  virtual ~TaskContext() = default;

  [[nodiscard]] Store& store() const { return resources_.store; }
  [[nodiscard]] size_t memory_bytes() const { return resources_.memory_bytes; }
  [[nodiscard]] Sources& sources() const { return resources_.sources; }

  // A name that no other attempt will use.
  std::string new_file_name(std::string_view extension) {
    return file_names_.emplace_back(data_file_name(owner_, file_names_.size(), extension));
  }
  [[nodiscard]] const std::vector<std::string>& file_names() const { return file_names_; }

  // Call every few thousand rows. It waits out the job's rate, and throws ErrorKind::stopped once
  // the attempt is no longer wanted.
  virtual void advance(uint64_t rows) = 0;

 private:
  TaskResources resources_;
  FileOwner owner_;
  std::vector<std::string> file_names_;
};

}  // namespace sidekey
