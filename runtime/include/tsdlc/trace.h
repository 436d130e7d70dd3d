/* Controls the tracing of a hosted program. Generated trace headers include this. */
#ifndef TSDLC_TRACE_H
#define TSDLC_TRACE_H

#include "core.h"

#endif
