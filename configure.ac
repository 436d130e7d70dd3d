AC_INIT([tsdlc], [0.1.0])
AC_CONFIG_SRCDIR([tools/main.c])
AS_CASE([$srcdir], [*' '*], [AC_MSG_ERROR(
    [make cannot use the space in '$srcdir': run configure by a relative path that has none])])

AC_ARG_ENABLE([runtime-only],
    [AS_HELP_STRING([--enable-runtime-only],
        [build only libtsdlc and libtsdlc-read, which need no other library])],
    [], [enable_runtime_only=no])
AC_SUBST([enable_runtime_only])

AC_PROG_CC
AC_CHECK_TOOL([AR], [ar], [ar])
AC_CHECK_TOOL([NM], [nm], [nm])
AC_SUBST([cross_compiling])
AC_ARG_VAR([CC_FOR_BUILD], [in a cross build, the C compiler for this machine])
AC_ARG_VAR([CFLAGS_FOR_BUILD], [its flags, for compiling and linking])

dnl TSDLC_LACK(what, Debian package): all that is missing is named together, at the end.
missing=
AC_DEFUN([TSDLC_LACK], [missing="$missing
    $1 (Debian: $2)"])

dnl TSDLC_MAKER(variable, program): a program whose output a release holds.
AC_DEFUN([TSDLC_MAKER], [
    AC_ARG_VAR([$1], [the $2 program])
    AC_CHECK_PROG([$1], [$2], [$2])
    AS_IF([test -z "$$1" && test ! -d "$srcdir/prebuilt"], [TSDLC_LACK([$2], [$2])])
    : "${$1:=$2}"
])

dnl TSDLC_LIBRARY(name, header, function). A cross compiler may see a header without its library.
AC_DEFUN([TSDLC_LIBRARY], [
    found=no
    AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$1], [$3], [found=yes])])
    AS_IF([test $found = no], [TSDLC_LACK([lib$1, unless --enable-runtime-only], [lib$1-dev])])
])

TSDLC_MAKER([BISON], [bison])
TSDLC_MAKER([FLEX], [flex])
TSDLC_MAKER([M4], [m4])
AC_CHECK_HEADER([uthash.h], [], [TSDLC_LACK([uthash.h], [uthash-dev])])
AS_IF([test "$enable_runtime_only" = no], [
    TSDLC_LIBRARY([jansson], [jansson.h], [json_object_setn_new])
    TSDLC_LIBRARY([yajl], [yajl/yajl_parse.h], [yajl_alloc])
    AS_IF([test "$cross_compiling" = yes], [
        AC_CHECK_PROGS([CC_FOR_BUILD], [cc gcc clang])
        AS_IF([test -z "$CC_FOR_BUILD"], [TSDLC_LACK([CC_FOR_BUILD, a native compiler], [gcc])])
    ])
])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([tsdlc needs these, which were not found:$missing])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
