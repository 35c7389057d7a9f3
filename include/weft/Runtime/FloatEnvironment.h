//===- FloatEnvironment.h - A thread's floating-point state ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// <cfenv> saves the whole x87 state, which costs a good part of a launch, so
// the common targets read their registers directly.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_FLOATENVIRONMENT_H
#define WEFT_RUNTIME_FLOATENVIRONMENT_H

#include <cfenv>
#include <cstdint>

namespace weft::rt {

/// The rounding mode, flush-to-zero modes, trap masks and exception flags.
class FloatEnvironment {
public:
  static FloatEnvironment current();
  void install() const;

  /// The calling thread's exception flags, in a form that can be or-ed.
  static unsigned getFlags();
  static void addFlags(unsigned Flags);

private:
#if defined(__x86_64__)
  static constexpr unsigned FlagMask = 0x3f;
  static unsigned getX87Flags();
  unsigned Sse = 0;
  uint16_t X87Control = 0;
#elif defined(__aarch64__)
  uint64_t Control = 0;
  uint64_t Status = 0;
#else
  std::fenv_t State = {};
#endif
};

#if defined(__x86_64__)

// Both units keep their flags in the same bits, and fetestexcept reads the
// union, so the x87 flags of long double code can travel in the SSE register.

inline unsigned FloatEnvironment::getX87Flags() {
  uint16_t Status = 0;
  asm volatile("fnstsw %0" : "=m"(Status));
  return Status & FlagMask;
}

inline FloatEnvironment FloatEnvironment::current() {
  FloatEnvironment Env;
  Env.Sse = __builtin_ia32_stmxcsr() | getX87Flags();
  asm volatile("fnstcw %0" : "=m"(Env.X87Control));
  return Env;
}

inline void FloatEnvironment::install() const {
  if (getX87Flags() != 0)
    asm volatile("fnclex");
  asm volatile("fldcw %0" : : "m"(X87Control));
  __builtin_ia32_ldmxcsr(Sse);
}

inline unsigned FloatEnvironment::getFlags() {
  return (__builtin_ia32_stmxcsr() & FlagMask) | getX87Flags();
}

inline void FloatEnvironment::addFlags(unsigned Flags) {
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | Flags);
}

#elif defined(__aarch64__)

inline FloatEnvironment FloatEnvironment::current() {
  FloatEnvironment Env;
  asm volatile("mrs %0, fpcr" : "=r"(Env.Control));
  asm volatile("mrs %0, fpsr" : "=r"(Env.Status));
  return Env;
}

inline void FloatEnvironment::install() const {
  asm volatile("msr fpcr, %0" : : "r"(Control));
  asm volatile("msr fpsr, %0" : : "r"(Status));
}

inline unsigned FloatEnvironment::getFlags() {
  return static_cast<unsigned>(current().Status);
}

inline void FloatEnvironment::addFlags(unsigned Flags) {
  asm volatile("msr fpsr, %0" : : "r"(current().Status | Flags));
}

#else

inline FloatEnvironment FloatEnvironment::current() {
  FloatEnvironment Env;
  std::fegetenv(&Env.State);
  return Env;
}

inline void FloatEnvironment::install() const { std::fesetenv(&State); }

inline unsigned FloatEnvironment::getFlags() {
  return static_cast<unsigned>(std::fetestexcept(FE_ALL_EXCEPT));
}

inline void FloatEnvironment::addFlags(unsigned Flags) {
  std::feraiseexcept(static_cast<int>(Flags & ~getFlags()));
}

#endif

} // namespace weft::rt

#endif // WEFT_RUNTIME_FLOATENVIRONMENT_H
