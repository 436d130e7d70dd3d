/* Lanes show steps that ran at the same time side by side. */
#ifndef TSDLC_TOOLS_BUILD_LANES_H
#define TSDLC_TOOLS_BUILD_LANES_H

#include "tools/build/steps.h"

enum build_lane_rule {
    BUILD_LANES_AS_CMAKE, /* by milliseconds; whole runs share lane 0 */
    BUILD_LANES_DISJOINT  /* by microseconds; no two steps of a lane overlap */
};

/* Sets each step's lane, from 1, and gives the steps with the latest end first. */
struct build_step **build_assign_lanes(struct tsdlc_arena *arena, const struct build_steps *steps,
                                       enum build_lane_rule rule);

#endif
