#include "runtime/snippet/names.h"

#include <stdio.h>
#include <string.h>

const char *const tsdlc_snippet_role_names[] = {
    [TSDLC_SNIPPET_CUSTOM] = "custom",
    [TSDLC_SNIPPET_CONFIGURE] = "configure",
    [TSDLC_SNIPPET_GENERATE] = "generate",
    [TSDLC_SNIPPET_COMPILE] = "compile",
    [TSDLC_SNIPPET_LINK] = "link",
    [TSDLC_SNIPPET_INSTALL] = "install",
    [TSDLC_SNIPPET_TEST] = "test",
    [TSDLC_SNIPPET_BUILD] = "build",
    [TSDLC_SNIPPET_CMAKE_BUILD] = "cmakeBuild",
    [TSDLC_SNIPPET_CMAKE_INSTALL] = "cmakeInstall",
    [TSDLC_SNIPPET_CTEST] = "ctest",
    NULL,
};

const char *const tsdlc_snippet_hook_names[] = {
    [TSDLC_HOOK_MANUAL] = "manual",
    [TSDLC_HOOK_POST_GENERATE] = "postGenerate",
    [TSDLC_HOOK_PRE_BUILD] = "preBuild",
    [TSDLC_HOOK_POST_BUILD] = "postBuild",
    [TSDLC_HOOK_PRE_CMAKE_BUILD] = "preCMakeBuild",
    [TSDLC_HOOK_POST_CMAKE_BUILD] = "postCMakeBuild",
    [TSDLC_HOOK_POST_CMAKE_INSTALL] = "postCMakeInstall",
    [TSDLC_HOOK_POST_CMAKE_WORKFLOW] = "postCMakeWorkflow",
    [TSDLC_HOOK_POST_CTEST] = "postCTest",
    [TSDLC_HOOK_PREPARE_FOR_CDASH] = "prepareForCDash",
    NULL,
};

const char *const tsdlc_snippet_option_names[] = {
    [TSDLC_QUERY_STATIC_SYSTEM] = "staticSystemInformation",
    [TSDLC_QUERY_DYNAMIC_SYSTEM] = "dynamicSystemInformation",
    [TSDLC_QUERY_CAPTURE_OUTPUT] = "captureOutput",
    [TSDLC_QUERY_COMPILE_TRACE] = "compileTrace",
    [TSDLC_QUERY_TRACE] = "trace",
    [TSDLC_QUERY_CDASH_SUBMIT] = "cdashSubmit",
    [TSDLC_QUERY_CDASH_VERBOSE] = "cdashVerbose",
    NULL,
};

int tsdlc_snippet_find_name(const char *const *names, const char *name)
{
    for (int i = 0; name && names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

char *tsdlc_snippet_join_names(const char *const *names, char *text, size_t size_bytes)
{
    size_t used = 0;
    for (size_t i = 0; names[i] && used < size_bytes; i++)
        used += (size_t)snprintf(text + used, size_bytes - used, i ? ", %s" : "%s", names[i]);
    return text;
}
