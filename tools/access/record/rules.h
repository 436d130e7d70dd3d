/* Which system calls are recorded, and how to read the arguments of each. */
#ifndef TSDLC_TOOLS_ACCESS_RECORD_RULES_H
#define TSDLC_TOOLS_ACCESS_RECORD_RULES_H

#include <stdint.h>

/* Arguments are named from 1, so that 0 is "none". */
enum {
    A0 = 1,
    A1,
    A2,
    A3,
    A4,
    A5
};

enum operand_use {
    OPERAND_USE = 1,
    OPERAND_READ, /* at the cursor */
    OPERAND_WRITE,
    OPERAND_READ_AT, /* at the offset in A3 */
    OPERAND_WRITE_AT,
    OPERAND_READ_ANYWHERE,
    OPERAND_WRITE_ANYWHERE,
    OPERAND_SEEK,
    OPERAND_RESIZE,
    OPERAND_SHUTDOWN
};

enum path_use {
    PATH_FOLLOW = 1, /* a lookup, through a final symbolic link */
    PATH_INSPECT,    /* a lookup of the name itself */
    PATH_CHANGE,     /* of mode, owner or times */
    PATH_CHANGE_LINK,
    PATH_CREATE,
    PATH_REMOVE,
    PATH_OPEN,
    PATH_TRUNCATE,
    PATH_EXECUTE
};

/* How A1 and A2 describe the data that moves through the first operand. */
enum buffer_shape {
    BUFFER_FLAT = 1,
    BUFFER_VECTOR,
    BUFFER_MESSAGE,
    BUFFER_MESSAGES
};

/* What the tables cannot say. */
enum effect {
    EFFECT_NEW_FD = 1,
    EFFECT_OPEN,
    EFFECT_PIPE,
    EFFECT_SOCKET,
    EFFECT_SOCKETPAIR,
    EFFECT_ACCEPT,
    EFFECT_BIND,
    EFFECT_CONNECT,
    EFFECT_SIGNALFD,
    EFFECT_DUP,
    EFFECT_FCNTL,
    EFFECT_CLOSE,
    EFFECT_CLOSE_RANGE,
    EFFECT_UNSHARE,
    EFFECT_CHDIR,
    EFFECT_FUTEX,
    EFFECT_MMAP,
    EFFECT_MREMAP,
    EFFECT_MAPPING, /* these five take their `op` from the rule */
    EFFECT_POSIX_TIMER,
    EFFECT_INTERVAL_TIMER,
    EFFECT_ALARM,
    EFFECT_FD_TIMER,
    EFFECT_CLOCK, /* the result is a time */
    EFFECT_SLEEP,
    EFFECT_GET_AFFINITY,
    EFFECT_SET_AFFINITY,
    EFFECT_CLONE,
    EFFECT_EXEC,
    EFFECT_EXIT_THREAD,
    EFFECT_EXIT_PROCESS,
    EFFECT_WAIT4,
    EFFECT_WAITID,
    EFFECT_KILL,
    EFFECT_SIGNAL_THREAD,
    EFFECT_SIGNAL_PROCESS,
    EFFECT_SIGNAL_PIDFD
};

struct operand_rule {
    uint8_t use, fd;
};

/* Without `directory`, the path starts at the working directory. `flags` holds open's flags for
 * PATH_OPEN, and else may hold AT_SYMLINK_NOFOLLOW. */
struct path_rule {
    uint8_t use, directory, path, flags;
};

/* A fixed-size value that the kernel fills in. */
struct output_rule {
    uint8_t address, size_bytes;
};

struct call_rule {
    const char *name;
    uint8_t argument_count; /* the other registers hold scraps of the program's data */
    struct operand_rule operands[2];
    struct path_rule paths[2];
    struct output_rule outputs[2];
    uint8_t buffer, effect, op;
    uint8_t subject; /* the argument that the effect turns on, where that varies */
    uint8_t detail;  /* for the few calls that differ from their family: */
};

enum {
    DETAIL_STRUCT = 1, /* the flags are the first member of a struct (openat2, clone3) */
    DETAIL_VFORK,
    DETAIL_TIMER_FD,
    DETAIL_EVENT_FD,
    DETAIL_PID_FD
};

enum {
    CALL_NUMBER_LIMIT = 512
};

/* By number; a call that is not recorded has no name. */
extern const struct call_rule call_rules[CALL_NUMBER_LIMIT];

/* The AUDIT_ARCH_ value of those numbers, or 0 where recording is not supported. */
extern const uint32_t call_architecture;

#endif
