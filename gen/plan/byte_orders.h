/* Little-endian fields fill a byte from one end and big-endian fields from the other, so two that
 * share a byte would overwrite each other. Such a layout can be read, but not written. */
#ifndef TSDLC_GEN_PLAN_BYTE_ORDERS_H
#define TSDLC_GEN_PLAN_BYTE_ORDERS_H

#include "gen/plan/plan.h"

/* Reports the first field that may start in a byte which a field of the other order has begun. */
void tsdlc_plan_check_byte_orders(struct tsdlc_arena *arena, const struct tsdlc_plan *plan,
                                  struct tsdlc_diagnostics *diagnostics);

#endif
