#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// Twin: retype.capnp.
struct RetypeRequest {
  std::map<std::string, Type> types;
  bool binary = false;  // The cells are in Bytes.toBytes form.
};

// Converts columns, all or nothing, by rewriting the table as one layer.
const JobKind& retype_kind();

}  // namespace sidekey
