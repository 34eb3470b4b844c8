#include "client/listing_json.h"

#include <boost/json/parse.hpp>

#include "shared/base/text.h"

namespace sidekey {

boost::json::object json_object(const Listing& listing, size_t row) {
  boost::json::object object;
  const std::vector<Cell> cells = listing.cells(row);
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto& [name, type] = listing.columns[i];
    boost::json::value& value = object[name];
    if (!cells[i].present) continue;
    const std::string text = format_cell(type, cells[i]);
    if (is_numeric(type))
      value = boost::json::parse(text);
    else
      value = json_text(text);
  }
  return object;
}

boost::json::array json_array(const Listing& listing) {
  boost::json::array array;
  for (size_t row = 0; row < listing.rows.size(); ++row) array.push_back(json_object(listing, row));
  return array;
}

}  // namespace sidekey
