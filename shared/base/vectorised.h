#pragma once

// Marks a loop over a page that is worth compiling once more for each wider kind of processor.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define SIDEKEY_VECTORISED \
  [[gnu::optimize("O3"), gnu::target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")]]
#else
#define SIDEKEY_VECTORISED
#endif
