#include "tools/access/record/rules.h"

#include "tools/access/model.h"

#include <linux/audit.h>
#include <sys/syscall.h>

#if defined(__x86_64__) && defined(__LP64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__AARCH64EL__) && defined(__LP64__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE 0
#endif

const uint32_t call_architecture = ARCHITECTURE;

/* clang-format off */
#define CALL(call, count, ...) [SYS_##call] = {.name = #call, .argument_count = (count), __VA_ARGS__}
#define FD(use, fd) .operands[0] = {OPERAND_##use, fd}
#define AND_FD(use, fd) .operands[1] = {OPERAND_##use, fd}
#define USES(call, count) CALL(call, count, FD(USE, A0))
#define MOVES(call, count, use, shape) CALL(call, count, FD(use, A0), .buffer = BUFFER_##shape)
#define PATH(use, directory, path, flags) .paths[0] = {PATH_##use, directory, path, flags}
#define AND_PATH(use, directory, path) .paths[1] = {PATH_##use, directory, path, 0}
#define NAMES(call, count, use) CALL(call, count, PATH(use, 0, A0, 0))
#define NAMES_AT(call, count, use, flags) CALL(call, count, PATH(use, A0, A1, flags))
#define FILLS(address, size_bytes) .outputs[0] = {address, size_bytes}
#define DOES(what) .effect = EFFECT_##what
#define DOES_OP(what, how) .effect = EFFECT_##what, .op = ACCESS_op_##how
/* clang-format on */

#ifndef SYS_fchmodat2
#define SYS_fchmodat2 452
#endif

const struct call_rule call_rules[CALL_NUMBER_LIMIT] = {
#if !ARCHITECTURE
    {0},
#else
    MOVES(read, 3, READ, FLAT),
    MOVES(readv, 3, READ, VECTOR),
    MOVES(recvfrom, 6, READ, FLAT),
    MOVES(recvmsg, 3, READ, MESSAGE),
    MOVES(recvmmsg, 5, READ, MESSAGES),
    MOVES(write, 3, WRITE, FLAT),
    MOVES(writev, 3, WRITE, VECTOR),
    MOVES(sendto, 6, WRITE, FLAT),
    MOVES(sendmsg, 3, WRITE, MESSAGE),
    MOVES(sendmmsg, 4, WRITE, MESSAGES),
    MOVES(pread64, 4, READ_AT, FLAT),
    MOVES(preadv, 5, READ_AT, VECTOR),
    MOVES(preadv2, 6, READ_AT, VECTOR),
    MOVES(pwrite64, 4, WRITE_AT, FLAT),
    MOVES(pwritev, 5, WRITE_AT, VECTOR),
    MOVES(pwritev2, 6, WRITE_AT, VECTOR),
    CALL(sendfile, 4, FD(WRITE, A0), AND_FD(READ, A1)),
    CALL(tee, 4, FD(READ, A0), AND_FD(WRITE, A1)),
    CALL(splice, 6, FD(READ_ANYWHERE, A0), AND_FD(WRITE_ANYWHERE, A2)),
    CALL(copy_file_range, 6, FD(READ_ANYWHERE, A0), AND_FD(WRITE_ANYWHERE, A2)),
    CALL(lseek, 3, FD(SEEK, A0)),
    CALL(ftruncate, 2, FD(RESIZE, A0)),
    CALL(fallocate, 4, FD(RESIZE, A0)),
    CALL(shutdown, 2, FD(SHUTDOWN, A0)),

    USES(fstat, 2),
    USES(fstatfs, 2),
    USES(fsync, 1),
    USES(fdatasync, 1),
    USES(syncfs, 1),
    USES(sync_file_range, 4),
    USES(fadvise64, 4),
    USES(fchmod, 2),
    USES(fchown, 3),
    USES(flock, 2),
    USES(ioctl, 3),
    USES(getdents64, 3),
    USES(fgetxattr, 4),
    USES(fsetxattr, 5),
    USES(flistxattr, 3),
    USES(fremovexattr, 2),
    USES(listen, 2),
    USES(getsockname, 3),
    USES(getpeername, 3),
    USES(getsockopt, 5),
    USES(setsockopt, 5),
    USES(epoll_pwait, 6),
    USES(epoll_pwait2, 6),
    USES(inotify_rm_watch, 2),
    CALL(inotify_add_watch, 3, FD(USE, A0), PATH(FOLLOW, 0, A1, 0)),
    CALL(epoll_ctl, 4, FD(USE, A0), AND_FD(USE, A2)),
    CALL(fchdir, 1, FD(USE, A0), DOES(CHDIR)),
    CALL(bind, 3, FD(USE, A0), DOES(BIND)),
    CALL(connect, 3, FD(USE, A0), DOES(CONNECT)),

    CALL(openat, 4, PATH(OPEN, A0, A1, A2), DOES(OPEN)),
    CALL(openat2, 4, PATH(OPEN, A0, A1, A2), DOES(OPEN), .detail = DETAIL_STRUCT),
    CALL(pipe2, 2, DOES(PIPE)),
    CALL(socket, 3, DOES(SOCKET)),
    CALL(socketpair, 4, DOES(SOCKETPAIR)),
    CALL(accept, 3, FD(USE, A0), DOES(ACCEPT)),
    CALL(accept4, 4, FD(USE, A0), DOES(ACCEPT)),
    CALL(signalfd4, 4, FD(USE, A0), DOES(SIGNALFD)),
    CALL(pidfd_getfd, 3, FD(USE, A0), DOES(NEW_FD)),
    CALL(pidfd_open, 2, DOES(NEW_FD), .detail = DETAIL_PID_FD),
    CALL(eventfd2, 2, DOES(NEW_FD), .detail = DETAIL_EVENT_FD),
    CALL(timerfd_create, 2, DOES(NEW_FD), .detail = DETAIL_TIMER_FD),
    CALL(open_by_handle_at, 3, DOES(NEW_FD)),
    CALL(epoll_create1, 1, DOES(NEW_FD)),
    CALL(inotify_init1, 1, DOES(NEW_FD)),
    CALL(fanotify_init, 2, DOES(NEW_FD)),
    CALL(memfd_create, 2, DOES(NEW_FD)),
    CALL(userfaultfd, 1, DOES(NEW_FD)),
    CALL(perf_event_open, 5, DOES(NEW_FD)),
    CALL(io_uring_setup, 2, DOES(NEW_FD)),
    CALL(mq_open, 4, DOES(NEW_FD)),
    CALL(dup, 1, FD(USE, A0), DOES(DUP)),
    CALL(dup3, 3, FD(USE, A0), DOES(DUP)),
    CALL(fcntl, 3, FD(USE, A0), DOES(FCNTL)),
    CALL(close, 1, DOES(CLOSE)),
    CALL(close_range, 3, DOES(CLOSE_RANGE)),
    CALL(unshare, 1, DOES(UNSHARE)),

    NAMES_AT(newfstatat, 4, FOLLOW, A3),
    NAMES_AT(statx, 5, FOLLOW, A2),
    NAMES_AT(faccessat, 3, FOLLOW, 0),
    NAMES_AT(faccessat2, 4, FOLLOW, A3),
    NAMES_AT(readlinkat, 4, INSPECT, 0),
    NAMES_AT(fchmodat, 3, CHANGE, 0),
    NAMES_AT(fchmodat2, 4, CHANGE, A3),
    NAMES_AT(fchownat, 5, CHANGE, A4),
    NAMES_AT(utimensat, 4, CHANGE, A3),
    NAMES_AT(mkdirat, 3, CREATE, 0),
    NAMES_AT(mknodat, 4, CREATE, 0),
    NAMES_AT(unlinkat, 3, REMOVE, 0),
    NAMES(statfs, 2, FOLLOW),
    NAMES(truncate, 2, TRUNCATE),
    CALL(chdir, 1, PATH(FOLLOW, 0, A0, 0), DOES(CHDIR)),
    CALL(symlinkat, 3, PATH(CREATE, A1, A2, 0)),
    CALL(linkat, 5, PATH(INSPECT, A0, A1, 0), AND_PATH(CREATE, A2, A3)),
    CALL(renameat, 4, PATH(REMOVE, A0, A1, 0), AND_PATH(CREATE, A2, A3)),
    CALL(renameat2, 5, PATH(REMOVE, A0, A1, 0), AND_PATH(CREATE, A2, A3)),

    CALL(futex, 6, DOES(FUTEX)),
    CALL(mmap, 6, DOES(MMAP)),
    CALL(mremap, 5, DOES(MREMAP)),
    CALL(munmap, 2, DOES_OP(MAPPING, unmap)),
    CALL(mprotect, 3, DOES_OP(MAPPING, protect)),
    CALL(pkey_mprotect, 4, DOES_OP(MAPPING, protect)),
    CALL(madvise, 3, DOES_OP(MAPPING, advise)),

    CALL(timer_create, 3, DOES_OP(POSIX_TIMER, create)),
    CALL(timer_settime, 4, DOES_OP(POSIX_TIMER, set), FILLS(A3, 32)),
    CALL(timer_gettime, 2, DOES_OP(POSIX_TIMER, get), FILLS(A1, 32)),
    CALL(timer_getoverrun, 1, DOES_OP(POSIX_TIMER, get)),
    CALL(timer_delete, 1, DOES_OP(POSIX_TIMER, delete)),
    CALL(setitimer, 3, DOES_OP(INTERVAL_TIMER, set), FILLS(A2, 32)),
    CALL(getitimer, 2, DOES_OP(INTERVAL_TIMER, get), FILLS(A1, 32)),
    CALL(timerfd_settime, 4, FD(USE, A0), DOES_OP(FD_TIMER, set), FILLS(A3, 32)),
    CALL(timerfd_gettime, 2, FD(USE, A0), DOES_OP(FD_TIMER, get), FILLS(A1, 32)),
    CALL(clock_gettime, 2, FILLS(A1, 16)),
    CALL(clock_getres, 2, FILLS(A1, 16)),
    CALL(gettimeofday, 2, FILLS(A0, 16), .outputs[1] = {A1, 8}),
    CALL(times, 1, DOES(CLOCK), FILLS(A0, 32)),
    CALL(nanosleep, 2, DOES(SLEEP), FILLS(A1, 16)),
    CALL(clock_nanosleep, 4, DOES(SLEEP), FILLS(A3, 16), .subject = A1),

    CALL(sched_getaffinity, 3, DOES(GET_AFFINITY)),
    CALL(sched_setaffinity, 3, DOES(SET_AFFINITY)),
    CALL(clone, 5, DOES(CLONE), .subject = A0),
    CALL(clone3, 2, DOES(CLONE), .subject = A0, .detail = DETAIL_STRUCT),
    CALL(execve, 3, PATH(EXECUTE, 0, A0, 0), DOES(EXEC)),
    CALL(execveat, 5, PATH(EXECUTE, A0, A1, A4), DOES(EXEC)),
    CALL(exit, 1, DOES(EXIT_THREAD)),
    CALL(exit_group, 1, DOES(EXIT_PROCESS)),
    CALL(wait4, 4, DOES(WAIT4)),
    CALL(waitid, 5, DOES(WAITID)),
    CALL(kill, 2, DOES(KILL)),
    CALL(tkill, 2, DOES(SIGNAL_THREAD), .subject = A0),
    CALL(tgkill, 3, DOES(SIGNAL_THREAD), .subject = A1),
    CALL(rt_tgsigqueueinfo, 4, DOES(SIGNAL_THREAD), .subject = A1),
    CALL(rt_sigqueueinfo, 3, DOES(SIGNAL_PROCESS)),
    CALL(pidfd_send_signal, 4, FD(USE, A0), DOES(SIGNAL_PIDFD)),
#endif

#if ARCHITECTURE && defined(SYS_open) /* newer architectures have only the forms above */
    USES(getdents, 3),
    USES(epoll_wait, 4),
    CALL(open, 3, PATH(OPEN, 0, A0, A1), DOES(OPEN)),
    CALL(creat, 2, PATH(OPEN, 0, A0, 0), DOES(OPEN)),
    CALL(pipe, 1, DOES(PIPE)),
    CALL(signalfd, 3, FD(USE, A0), DOES(SIGNALFD)),
    CALL(eventfd, 1, DOES(NEW_FD), .detail = DETAIL_EVENT_FD),
    CALL(epoll_create, 1, DOES(NEW_FD)),
    CALL(inotify_init, 0, DOES(NEW_FD)),
    CALL(dup2, 2, FD(USE, A0), DOES(DUP)),
    NAMES(stat, 2, FOLLOW),
    NAMES(lstat, 2, INSPECT),
    NAMES(access, 2, FOLLOW),
    NAMES(readlink, 3, INSPECT),
    NAMES(chmod, 2, CHANGE),
    NAMES(chown, 3, CHANGE),
    NAMES(lchown, 3, CHANGE_LINK),
    NAMES(utime, 2, CHANGE),
    NAMES(utimes, 2, CHANGE),
    NAMES_AT(futimesat, 3, CHANGE, 0),
    NAMES(mkdir, 2, CREATE),
    NAMES(mknod, 3, CREATE),
    NAMES(unlink, 1, REMOVE),
    NAMES(rmdir, 1, REMOVE),
    CALL(symlink, 2, PATH(CREATE, 0, A1, 0)),
    CALL(link, 2, PATH(INSPECT, 0, A0, 0), AND_PATH(CREATE, 0, A1)),
    CALL(rename, 2, PATH(REMOVE, 0, A0, 0), AND_PATH(CREATE, 0, A1)),
    CALL(alarm, 1, DOES_OP(ALARM, set)),
    CALL(time, 1, DOES(CLOCK), FILLS(A0, 8)),
    CALL(fork, 0, DOES(CLONE)),
    CALL(vfork, 0, DOES(CLONE), .detail = DETAIL_VFORK),
#endif
};
