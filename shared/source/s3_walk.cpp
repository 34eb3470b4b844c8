#include "shared/source/s3_walk.h"

#include <algorithm>
#include <map>

namespace sidekey {
namespace {

// Entering a folder costs a request, in which a flat listing could cover many small folders.
constexpr size_t folders_entered_max = 64;

class Walk {
 public:
  Walk(S3Service& service, const S3Path& root, const FolderFilter& enter)
      : service_(service),
        bucket_(root.bucket),
        root_(root.key.empty() ? "" : root.key + "/"),
        enter_(enter) {}

  WalkedFolder run() {
    if (!add_folder(root_)) return {};
    std::ranges::sort(objects_, {}, &S3Object::key);
    return {.objects = std::move(objects_), .in_one_request = in_one_request_};
  }

 private:
  // Asks about each folder once, and not about those inside one that was turned down.
  bool leads_to(std::string_view key) {
    key.remove_prefix(root_.size());
    for (size_t slash = key.find('/'); enter_ && slash != std::string_view::npos;
         slash = key.find('/', slash + 1)) {
      const auto [answer, fresh] = answers_.try_emplace(std::string(key.substr(0, slash)));
      if (fresh) answer->second = enter_(answer->first);
      if (!answer->second) return false;
    }
    return true;
  }

  // Returns whether anything is there.
  bool add_folder(const std::string& prefix) {
    S3Page page = service_.list_page(bucket_, prefix, S3Service::Depth::all);
    in_one_request_ &= page.next.empty();
    if (!page.next.empty() && enter_ && add_few_folders(prefix)) return true;
    for (bool any = false;;
         page = service_.list_page(bucket_, prefix, S3Service::Depth::all, page.next)) {
      any |= !page.objects.empty();
      for (S3Object& object : page.objects)
        if (leads_to(object.key)) objects_.push_back(std::move(object));
      if (page.next.empty()) return any;
    }
  }

  // Lists the wanted sub-folders one by one. If there are too many, adds nothing and returns false.
  bool add_few_folders(const std::string& prefix) {
    std::vector<S3Object> own;
    std::vector<std::string> wanted;
    size_t folders = 0;
    for (S3Page page = service_.list_page(bucket_, prefix, S3Service::Depth::top);;
         page = service_.list_page(bucket_, prefix, S3Service::Depth::top, page.next)) {
      own.append_range(page.objects);
      folders += page.folders.size();
      for (std::string& folder : page.folders)
        if (leads_to(folder)) wanted.push_back(std::move(folder));
      if (wanted.size() > folders_entered_max) return false;
      if (page.next.empty()) break;
    }
    // If all sub-folders are wanted, entering them pays only when they are few, such as one for
    // each year. Folders further down may then still be left out.
    const bool all_are_wanted = wanted.size() == folders;
    if (all_are_wanted && folders > folders_entered_max / 8) return false;
    objects_.append_range(own);
    for (const std::string& folder : wanted) add_folder(folder);
    return true;
  }

  S3Service& service_;
  std::string bucket_;
  std::string root_;
  const FolderFilter& enter_;
  std::map<std::string, bool> answers_;
  std::vector<S3Object> objects_;
  bool in_one_request_ = true;
};

}  // namespace

WalkedFolder walk_folder(S3Service& service, const S3Path& folder, const FolderFilter& enter) {
  return Walk(service, folder, enter).run();
}

}  // namespace sidekey
