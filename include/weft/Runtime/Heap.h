//===- Heap.h - Objects and vectors on the C heap -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The standard containers and operator new would need the C++ library.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_HEAP_H
#define WEFT_RUNTIME_HEAP_H

#include "weft/Runtime/Messages.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

namespace weft::rt {

inline void *reallocateOrDie(void *Old, size_t Bytes) {
  void *New = std::realloc(Old, Bytes);
  if (!New)
    fatal("out of host memory for %zu bytes", Bytes);
  return New;
}

template <typename T, typename... Types> T *create(Types &&...Arguments) {
  return new (reallocateOrDie(nullptr, sizeof(T)))
      T(std::forward<Types>(Arguments)...);
}

template <typename T> void destroy(T *Object) {
  Object->~T();
  std::free(Object);
}

/// The object in \p Slot, which is null at first. Threads may race to fill it.
template <typename T> T &getOrCreate(void *&Slot) {
  void *Found = __atomic_load_n(&Slot, __ATOMIC_ACQUIRE);
  if (Found)
    return *static_cast<T *>(Found);
  T *New = create<T>();
  if (__atomic_compare_exchange_n(&Slot, &Found, New, /*weak=*/false,
                                  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return *New;
  destroy(New);
  return *static_cast<T *>(Found);
}

/// Moves its elements as bytes, so they must not point into themselves.
template <typename T> class Vector {
public:
  Vector() = default;
  Vector(const Vector &) = delete;
  Vector &operator=(const Vector &) = delete;
  Vector(Vector &&Other) noexcept { *this = std::move(Other); }
  Vector &operator=(Vector &&Other) noexcept {
    std::swap(Elements, Other.Elements);
    std::swap(Size, Other.Size);
    std::swap(Capacity, Other.Capacity);
    return *this;
  }
  ~Vector() {
    clear();
    std::free(static_cast<void *>(Elements));
  }

  T *begin() const { return Elements; }
  T *end() const { return Elements + Size; }
  size_t size() const { return Size; }
  bool empty() const { return Size == 0; }
  T &operator[](size_t Index) const { return Elements[Index]; }

  template <typename... Types> T &insert(T *Place, Types... Members) {
    size_t Index = Place - Elements;
    reserve(Size + 1);
    shiftTail(Elements + Index, Elements + Index + 1);
    return *new (static_cast<void *>(Elements + Index)) T{Members...};
  }
  template <typename... Types> T &append(Types... Members) {
    return insert(end(), Members...);
  }

  /// For plain data only.
  void push(T Element) {
    reserve(Size + 1);
    new (static_cast<void *>(Elements + Size++)) T(Element);
  }

  void erase(T *First, T *Last) {
    if (First == Last)
      return;
    for (T *Element = First; Element != Last; ++Element)
      Element->~T();
    shiftTail(Last, First);
  }
  void erase(T *Element) { erase(Element, Element + 1); }
  void clear() { erase(begin(), end()); }

  template <typename Predicate> void eraseIf(Predicate IsUnwanted) {
    for (size_t Index = Size; Index-- > 0;)
      if (IsUnwanted(Elements[Index]))
        erase(Elements + Index);
  }

  /// For plain data only: new elements have no value.
  void resize(size_t NewSize) {
    reserve(NewSize);
    Size = NewSize;
  }

  /// The same, but changes nothing if memory is short.
  bool tryResize(size_t NewSize) {
    if (NewSize > Capacity) {
      void *Larger = std::realloc(Elements, NewSize * sizeof(T));
      if (!Larger)
        return false;
      Elements = static_cast<T *>(Larger);
      Capacity = NewSize;
    }
    Size = NewSize;
    return true;
  }

private:
  void reserve(size_t Wanted) {
    if (Wanted <= Capacity)
      return;
    Capacity = std::max({Wanted, 2 * Capacity, size_t{4}});
    Elements = static_cast<T *>(
        reallocateOrDie(static_cast<void *>(Elements), Capacity * sizeof(T)));
  }

  void shiftTail(T *From, T *To) {
    std::memmove(static_cast<void *>(To), static_cast<void *>(From),
                 (end() - From) * sizeof(T));
    Size += To - From;
  }

  T *Elements = nullptr;
  size_t Size = 0;
  size_t Capacity = 0;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_HEAP_H
