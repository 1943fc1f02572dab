// The paper's kernels move each block through the C library's memcpy. It is compiled apart, as a
// library is, so that the call and its tests are paid for.
#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) Word;

void* memcpy(void* destination, const void* source, size_t bytes) {
  uint8_t* to = destination;
  const uint8_t* from = source;
  uint8_t* const end = to + bytes;
  if ((((uintptr_t)to ^ (uintptr_t)from) & 3) == 0 && bytes >= 4) {
    while (((uintptr_t)to & 3) != 0) *to++ = *from++;
    for (; end - to >= 32; to += 32, from += 32) {
      for (int i = 0; i < 8; ++i) ((Word*)to)[i] = ((const Word*)from)[i];
    }
    for (; end - to >= 4; to += 4, from += 4) *(Word*)to = *(const Word*)from;
  }
  while (to != end) *to++ = *from++;
  return destination;
}
