#pragma once

#include <catch2/catch_test_macros.hpp>

#include "shared/base/error.h"

namespace sidekey::test {

// Fails the test unless `call` throws an Error.
template <class Call>
Error error_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  FAIL("nothing was thrown");
  return {ErrorKind::usage, ""};
}

}  // namespace sidekey::test
