#pragma once

#include <cstdio>
#include <map>

#include "cli/command.h"
#include "client/client.h"
#include "jobs/load/load.h"

namespace sidekey {

// The files that a load's operands name: paths, folders, addresses, pipes, and `-` for stdin.
class LoadInputs {
 public:
  // A pipe is read to its end, into a nameless file, since a load reads its input more than once.
  explicit LoadInputs(const Arguments& arguments);

  [[nodiscard]] const std::vector<InputFile>& files() const { return files_; }
  // The files as a job can reach them. With `embedded`, it can open this process's paths.
  std::vector<InputFile> upload(Client& client, bool embedded) const;

 private:
  void add_pipe(const Arguments& arguments, const std::string& name);

  std::vector<InputFile> files_;
  std::map<size_t, std::shared_ptr<std::FILE>> piped_;  // By position among the files.
};

}  // namespace sidekey
