#pragma once

#include <boost/json/value.hpp>

#include "client/listing.h"

namespace sidekey {

boost::json::object json_object(const Listing& listing, size_t row = 0);
boost::json::array json_array(const Listing& listing);

}  // namespace sidekey
