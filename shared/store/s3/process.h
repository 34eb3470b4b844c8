// What all of a process's uses of S3 share. None of it costs a process that never uses S3 anything.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sidekey {

// Call before each use of the AWS SDK.
void start_s3();
// Call once, before `main` returns and after every use has ended.
void finish_s3();

// The HTTP requests sent so far, retries included, by verb: GET, LIST, HEAD, PUT, POST and DELETE.
std::map<std::string, uint64_t> s3_requests();

}  // namespace sidekey
