// Compiles a function once for each generation of x86-64 vector instructions. The loader picks the
// best that the processor has, so one binary runs anywhere.
#pragma once

#if defined(__x86_64__) && !defined(__clang__)
#define TABGEN_TARGET_CLONES \
  [[gnu::flatten, gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define TABGEN_TARGET_CLONES
#endif
