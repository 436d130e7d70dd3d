/* All that the core and generated code need from the compiler and the C library. */
#ifndef TSDLC_PORT_H
#define TSDLC_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Generated code compares this with the number that it was made for. Its entry points into the
 * libraries carry the number too, so a mismatch fails to link as well. */
#define TSDLC_ABI 1

/* Builtins, because -ffreestanding would turn even a two-byte memcpy into a call. */
#define TSDLC_MEMCPY __builtin_memcpy
#define TSDLC_MEMSET __builtin_memset
#define TSDLC_STRLEN __builtin_strlen

#define TSDLC_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#define TSDLC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TSDLC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TSDLC_COLD __attribute__((cold))
#define TSDLC_UNUSED __attribute__((unused))
#define TSDLC_INLINE static inline __attribute__((always_inline, unused))
#define TSDLC_SHARED static __attribute__((noinline, unused))

/* What every event runs: copied into each for speed, or shared when size is asked for. */
#ifdef __OPTIMIZE_SIZE__
#define TSDLC_WANTS_SIZE 1
#define TSDLC_PER_EVENT TSDLC_SHARED
#else
#define TSDLC_WANTS_SIZE 0
#define TSDLC_PER_EVENT TSDLC_INLINE
#endif

/* Hides what a pointer points at, so that gcc does not warn of branches that it never takes. */
#define TSDLC_FORGET_TARGET(pointer) __asm__("" : "+r"(pointer))

/* Whether a header should offer the compiler the bodies of events, which are C. */
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(__cplusplus)
#define TSDLC_WANTS_SPEED 1
#else
#define TSDLC_WANTS_SPEED 0
#endif

/* Plain loads and stores of a word or less. TSDLC_COUNT adds 1, and is the one read-modify-write.
 */
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
#define TSDLC_LOAD(object) __atomic_load_n(&(object), __ATOMIC_RELAXED)
#define TSDLC_STORE(object, value) __atomic_store_n(&(object), value, __ATOMIC_RELAXED)
#define TSDLC_STORE_RELEASE(object, value) __atomic_store_n(&(object), value, __ATOMIC_RELEASE)
#define TSDLC_COUNT(object) (void)__atomic_fetch_add(&(object), 1, __ATOMIC_RELAXED)
#else
/* For a processor without atomic instructions, clang would make each of those a library call. */
#define TSDLC_LOAD(object) (*(const volatile __typeof__(object) *)&(object))
#define TSDLC_STORE(object, value) (void)(*(volatile __typeof__(object) *)&(object) = (value))
#define TSDLC_STORE_RELEASE(object, value) (TSDLC_INTERRUPT_FENCE(), TSDLC_STORE(object, value))
#define TSDLC_COUNT(object) TSDLC_STORE(object, TSDLC_LOAD(object) + 1)
#endif
/* Orders memory as a signal handler or an interrupt on this core sees it. */
#define TSDLC_INTERRUPT_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#define TSDLC_PASTE_(one, other) one##other
#define TSDLC_PASTE(one, other) TSDLC_PASTE_(one, other)
#define TSDLC_UNIQUE_NAME(prefix) TSDLC_PASTE(prefix, __COUNTER__)

/* A call in which a pointer for an integer, or the wrong pointer, is an error, as it is in C++. */
#ifdef __cplusplus
#define TSDLC_CHECKED(statement) statement
#else
/* clang-format off */
#define TSDLC_CHECKED(statement)                                     \
    _Pragma("GCC diagnostic push")                                   \
    _Pragma("GCC diagnostic error \"-Wint-conversion\"")             \
    _Pragma("GCC diagnostic error \"-Wincompatible-pointer-types\"") \
    statement                                                        \
    _Pragma("GCC diagnostic pop")
/* clang-format on */
#endif

#endif
