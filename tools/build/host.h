/* The staticSystemInformation option. */
#ifndef TSDLC_TOOLS_BUILD_HOST_H
#define TSDLC_TOOLS_BUILD_HOST_H

#include <jansson.h>

json_t *build_describe_host(void);

#endif
