#pragma once

#include <boost/json/value.hpp>
#include <string>

namespace sidekey {

// How the API words a setting that a message names. A query's settings are members of its request,
// and any other can only be given on a command line.
std::string as_member_or_flag(std::string_view setting);

// The body of any answer but the rows of a query.
std::string json_line(const boost::json::value& value);

}  // namespace sidekey
