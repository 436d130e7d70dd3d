#include "gen/emit/reserved.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* In strcmp's order. */
/* clang-format off */
static const char *const words[] = {
    "BIG_ENDIAN", "BUFSIZ", "BYTE_ORDER", "CLOCKS_PER_SEC", "DECIMAL_DIG", "E2BIG", "EACCES",
    "EADDRINUSE", "EADDRNOTAVAIL", "EADV", "EAFNOSUPPORT", "EAGAIN", "EALREADY", "EBADE", "EBADF",
    "EBADFD", "EBADMSG", "EBADR", "EBADRQC", "EBADSLT", "EBFONT", "EBUSY", "ECANCELED", "ECHILD",
    "ECHRNG", "ECOMM", "ECONNABORTED", "ECONNREFUSED", "ECONNRESET", "EDEADLK", "EDEADLOCK",
    "EDESTADDRREQ", "EDOM", "EDOTDOT", "EDQUOT", "EEXIST", "EFAULT", "EFBIG", "EHOSTDOWN",
    "EHOSTUNREACH", "EIDRM", "EILSEQ", "EINPROGRESS", "EINTR", "EINVAL", "EIO", "EISCONN", "EISDIR",
    "EISNAM", "EKEYEXPIRED", "EKEYREJECTED", "EKEYREVOKED", "EL2HLT", "EL2NSYNC", "EL3HLT",
    "EL3RST", "ELIBACC", "ELIBBAD", "ELIBEXEC", "ELIBMAX", "ELIBSCN", "ELNRNG", "ELOOP",
    "EMEDIUMTYPE", "EMFILE", "EMLINK", "EMSGSIZE", "EMULTIHOP", "ENAMETOOLONG", "ENAVAIL",
    "ENETDOWN", "ENETRESET", "ENETUNREACH", "ENFILE", "ENOANO", "ENOBUFS", "ENOCSI", "ENODATA",
    "ENODEV", "ENOENT", "ENOEXEC", "ENOKEY", "ENOLCK", "ENOLINK", "ENOMEDIUM", "ENOMEM", "ENOMSG",
    "ENONET", "ENOPKG", "ENOPROTOOPT", "ENOSPC", "ENOSR", "ENOSTR", "ENOSYS", "ENOTBLK", "ENOTCONN",
    "ENOTDIR", "ENOTEMPTY", "ENOTNAM", "ENOTRECOVERABLE", "ENOTSOCK", "ENOTSUP", "ENOTTY",
    "ENOTUNIQ", "ENXIO", "EOF", "EOPNOTSUPP", "EOVERFLOW", "EOWNERDEAD", "EPERM", "EPFNOSUPPORT",
    "EPIPE", "EPROTO", "EPROTONOSUPPORT", "EPROTOTYPE", "ERANGE", "EREMCHG", "EREMOTE", "EREMOTEIO",
    "ERESTART", "ERFKILL", "EROFS", "ESHUTDOWN", "ESOCKTNOSUPPORT", "ESPIPE", "ESRCH", "ESRMNT",
    "ESTALE", "ESTRPIPE", "ETIME", "ETIMEDOUT", "ETOOMANYREFS", "ETXTBSY", "EUCLEAN", "EUNATCH",
    "EUSERS", "EWOULDBLOCK", "EXDEV", "EXFULL", "EXIT_FAILURE", "EXIT_SUCCESS", "HUGE_VAL",
    "HUGE_VALF", "HUGE_VALL", "I", "INFINITY", "LITTLE_ENDIAN", "L_tmpnam", "MATH_ERREXCEPT",
    "MATH_ERRNO", "NAN", "NDEBUG", "NULL", "ONCE_FLAG_INIT", "SIGABRT", "SIGALRM", "SIGBUS",
    "SIGCHLD", "SIGCONT", "SIGFPE", "SIGHUP", "SIGILL", "SIGINT", "SIGIO", "SIGKILL", "SIGPIPE",
    "SIGPOLL", "SIGPROF", "SIGPWR", "SIGQUIT", "SIGRTMAX", "SIGRTMIN", "SIGSEGV", "SIGSTKFLT",
    "SIGSTOP", "SIGSYS", "SIGTERM", "SIGTRAP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGUSR1",
    "SIGUSR2", "SIGVTALRM", "SIGWINCH", "SIGXCPU", "SIGXFSZ", "TIME_UTC", "WEOF", "alignas",
    "alignof", "and", "and_eq", "asm", "auto", "bitand", "bitor", "bool", "break", "case", "catch",
    "char", "char16_t", "char32_t", "char8_t", "class", "co_await", "co_return", "co_yield",
    "compl", "complex", "concept", "const", "const_cast", "consteval", "constexpr", "constinit",
    "continue", "d_fileno", "decltype", "default", "delete", "do", "double", "dynamic_cast", "else",
    "enum", "errno", "explicit", "export", "extern", "false", "float", "for", "friend", "goto",
    "h_addr", "h_errno", "i386", "if", "imaginary", "inline", "int", "int16_t", "int32_t",
    "int64_t", "int8_t", "linux", "long", "math_errhandling", "mips", "mutable", "namespace", "new",
    "noexcept", "noreturn", "not", "not_eq", "nullptr", "operator", "or", "or_eq", "powerpc",
    "private", "protected", "public", "register", "reinterpret_cast", "requires", "restrict",
    "return", "s6_addr", "sa_handler", "sa_sigaction", "sched_priority", "short", "si_addr",
    "si_band", "si_fd", "si_int", "si_overrun", "si_pid", "si_ptr", "si_status", "si_stime",
    "si_syscall", "si_timerid", "si_uid", "si_utime", "si_value", "signed", "size_t", "sizeof",
    "sparc", "st_atime", "st_ctime", "st_mtime", "static", "static_assert", "static_cast", "stderr",
    "stdin", "stdout", "struct", "sun", "switch", "template", "this", "thread_local", "throw",
    "true", "try", "typedef", "typeid", "typename", "typeof", "typeof_unqual", "uint16_t",
    "uint32_t", "uint64_t", "uint8_t", "union", "unix", "unsigned", "using", "virtual", "void",
    "volatile", "wchar_t", "while", "xor", "xor_eq",
};

/* Families of macros, and the names that C keeps for the implementation. */
static const char *const patterns[] = {
    "_[A-Z_]*", "TSDLC_*", "ATOMIC_*", "CHAR_*", "DBL_*", "FE_*", "FLT_*", "FP_*", "LC_*", "LDBL_*",
    "M_[A-Z12]*", "O_[A-Z]*", "PRI[diouxX]*", "SCN[dioux]*", "SEEK_*", "SIG_*", "[A-Z]*_MAX",
    "[A-Z]*_MIN",
};
/* clang-format on */

static int compare(const void *name, const void *word)
{
    return strcmp(name, *(const char *const *)word);
}

bool is_reserved(const char *name)
{
    if (name[0] < 'a')
        for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
            if (fnmatch(patterns[i], name, 0) == 0)
                return true;
    return bsearch(name, words, sizeof words / sizeof *words, sizeof *words, compare);
}
