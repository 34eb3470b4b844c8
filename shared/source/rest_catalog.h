// A client of Iceberg's REST catalog. It only reads.
#pragma once

#include <mutex>
#include <optional>

#include "shared/source/http_call.h"

namespace sidekey {

// As in https://host/api?warehouse=sales.
struct CatalogAddress {
  std::string base;  // With no slash at its end.
  std::string warehouse;

  static CatalogAddress parse(std::string_view url);
};

// A [catalog.NAME] section of a config file. Secrets are read from their files when they are
// needed, so that they can be changed without a restart.
struct CatalogSection {
  std::string url;
  std::string prefix;  // For a catalog whose settings do not give the one that its paths need.
  std::string token_file;
  // For OAuth's client credentials.
  std::string client_id;
  std::string client_secret_file;
  std::string token_url;  // Empty for the catalog's own.
  std::string scope = "catalog";
  SigV4Settings signing;
};

struct CatalogTable {
  std::string tag;   // It changes whenever the table does.
  std::string json;  // The protocol's LoadTableResult.
};

// Thread-safe.
class RestCatalog {
 public:
  RestCatalog(CatalogAddress address, CatalogSection access);

  // `name` is the levels of a namespace and then the table, with dots between them. Nothing if the
  // table still has `known_tag`.
  std::optional<CatalogTable> load_table(std::string_view name, const std::string& known_tag);

 private:
  std::vector<std::string> prefix();
  std::string bearer_token(bool renew);
  HttpAnswer get(HttpCall call);
  [[noreturn]] void fail_with(const HttpAnswer& answer, std::string_view wanted) const;

  CatalogAddress address_;
  CatalogSection access_;
  HttpCaller caller_;
  std::mutex mutex_;
  std::optional<std::vector<std::string>> prefix_;
  std::string issued_token_;
};

}  // namespace sidekey
