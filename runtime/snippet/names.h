/* The roles, hooks and options of the format, and what each role's snippet holds. */
#ifndef TSDLC_RUNTIME_SNIPPET_NAMES_H
#define TSDLC_RUNTIME_SNIPPET_NAMES_H

#include <tsdlc/snippet.h>

enum tsdlc_hook {
    TSDLC_HOOK_MANUAL,
    TSDLC_HOOK_POST_GENERATE,
    TSDLC_HOOK_PRE_BUILD,
    TSDLC_HOOK_POST_BUILD,
    TSDLC_HOOK_PRE_CMAKE_BUILD,
    TSDLC_HOOK_POST_CMAKE_BUILD,
    TSDLC_HOOK_POST_CMAKE_INSTALL,
    TSDLC_HOOK_POST_CMAKE_WORKFLOW,
    TSDLC_HOOK_POST_CTEST,
    TSDLC_HOOK_PREPARE_FOR_CDASH
};

enum tsdlc_query_option {
    TSDLC_QUERY_STATIC_SYSTEM,
    TSDLC_QUERY_DYNAMIC_SYSTEM,
    TSDLC_QUERY_CAPTURE_OUTPUT,
    TSDLC_QUERY_COMPILE_TRACE,
    TSDLC_QUERY_TRACE,
    TSDLC_QUERY_CDASH_SUBMIT,
    TSDLC_QUERY_CDASH_VERBOSE
};

enum {
    TSDLC_SNIPPET_ROLES = TSDLC_SNIPPET_CTEST + 1
};

/* Each is indexed by its enumeration, and ends with NULL. */
extern const char *const tsdlc_snippet_role_names[];
extern const char *const tsdlc_snippet_hook_names[];
extern const char *const tsdlc_snippet_option_names[];

/* The index of `name`, which may be NULL, or -1. */
int tsdlc_snippet_find_name(const char *const *names, const char *name);

/* Writes the names, with commas between them. */
char *tsdlc_snippet_join_names(const char *const *names, char *text, size_t size_bytes);

/* Compile and link. */
static inline bool tsdlc_snippet_makes_target(enum tsdlc_snippet_role role)
{
    return role == TSDLC_SNIPPET_COMPILE || role == TSDLC_SNIPPET_LINK;
}

/* One command of a build. */
static inline bool tsdlc_snippet_is_step(enum tsdlc_snippet_role role)
{
    return tsdlc_snippet_makes_target(role) || role == TSDLC_SNIPPET_CUSTOM ||
           role == TSDLC_SNIPPET_INSTALL;
}

/* A run of a tool, with steps or tests inside it. */
static inline bool tsdlc_snippet_is_whole_run(enum tsdlc_snippet_role role)
{
    return role >= TSDLC_SNIPPET_BUILD;
}

#endif
