#include "shared/store/key_filter.h"

#include <boost/bloom/block.hpp>
#include <boost/bloom/filter.hpp>

#include "shared/codec/checksum.h"

namespace sidekey {
namespace {

// About one absent key in a hundred passes, and a look costs one word.
constexpr size_t bits_per_key = 12;
using Filter = boost::bloom::filter<uint64_t, 1, boost::bloom::block<uint64_t, 5>>;

}  // namespace

struct KeyFilter::Bits {
  Filter filter;
};

KeyFilter::KeyFilter(size_t keys) : bits_(std::make_unique<Bits>(Filter(keys * bits_per_key))) {}

KeyFilter::~KeyFilter() = default;

void KeyFilter::add(std::string_view key) { bits_->filter.insert(checksum(key)); }

bool KeyFilter::may_hold(std::string_view key) const {
  return bits_->filter.may_contain(checksum(key));
}

size_t KeyFilter::bytes() const { return bits_->filter.capacity() / 8; }

}  // namespace sidekey
