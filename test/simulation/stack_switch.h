// AddressSanitizer must be told when a fiber takes over, or exceptions leave its marks behind.
#pragma once

#include <cstddef>

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#endif

namespace sidekey::sim {

struct StackBounds {
  const void* bottom = nullptr;
  size_t size = 0;
};

#if __has_feature(address_sanitizer)

inline void leave_for_stack(StackBounds next) {
  __sanitizer_start_switch_fiber(nullptr, next.bottom, next.size);
}

// Returns the stack that was left.
inline StackBounds arrive_on_stack() {
  StackBounds left;
  __sanitizer_finish_switch_fiber(nullptr, &left.bottom, &left.size);
  return left;
}

inline void forget_frames(StackBounds stack) {
  __asan_unpoison_memory_region(stack.bottom, stack.size);
}

#else

inline void leave_for_stack(StackBounds /*next*/) {}
inline StackBounds arrive_on_stack() { return {}; }
inline void forget_frames(StackBounds /*stack*/) {}

#endif

}  // namespace sidekey::sim
