AC_INIT([tsdlc], [0.1.0])
AC_CONFIG_SRCDIR([tools/main.c])

AC_PROG_CC
AC_CHECK_TOOL([AR], [ar], [ar])

dnl TSDLC_NEED_PROGRAM(variable, program): stop, naming the program, if it is missing.
AC_DEFUN([TSDLC_NEED_PROGRAM], [
    AC_ARG_VAR([$1], [the $2 program])
    AC_CHECK_PROG([$1], [$2], [$2])
    AS_IF([test -z "$$1"], [AC_MSG_ERROR([$2 is needed to build tsdlc, and was not found])])
])
TSDLC_NEED_PROGRAM([BISON], [bison])
TSDLC_NEED_PROGRAM([FLEX], [flex])
TSDLC_NEED_PROGRAM([M4], [m4])

AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is needed (Debian: uthash-dev)])])
AC_CHECK_HEADER([jansson.h], [], [AC_MSG_ERROR([jansson is needed (Debian: libjansson-dev)])])
AC_CHECK_HEADER([yajl/yajl_parse.h], [], [AC_MSG_ERROR([yajl is needed (Debian: libyajl-dev)])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
