/* Where a build's time went, for people to read. */
#ifndef TSDLC_TOOLS_BUILD_REPORT_H
#define TSDLC_TOOLS_BUILD_REPORT_H

#include "tools/build/steps.h"

/* `earlier` may be NULL. No table has more than `top` rows. */
void build_print_report(const struct build_steps *steps, const struct build_steps *earlier,
                        size_t top);

#endif
