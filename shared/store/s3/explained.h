#pragma once

#include <functional>

#include "shared/store/s3/service.h"

namespace sidekey {

// Throws the Error that an S3Failure means to its caller.
using Explain = std::function<void(const S3Failure&)>;

template <class Call>
auto explained(const Explain& explain, Call call) {
  try {
    return call();
  } catch (const S3Failure& failure) {
    explain(failure);
    throw;
  }
}

class ExplainedUpload final : public WritableFile {
 public:
  ExplainedUpload(S3Service& service, const S3Path& path, Explain explain)
      : explain_(std::move(explain)),
        file_(explained(explain_, [&] { return service.create(path); })) {}

  void append(std::string_view bytes) override {
    explained(explain_, [&] { file_->append(bytes); });
  }
  void finish() override {
    explained(explain_, [&] { file_->finish(); });
  }

 private:
  Explain explain_;
  std::unique_ptr<WritableFile> file_;
};

}  // namespace sidekey
