#ifndef TSDLC_TOOLS_TRACE_EXPORT_SHORTEST_H
#define TSDLC_TOOLS_TRACE_EXPORT_SHORTEST_H

enum {
    SHORTEST_BYTES = 48
};

/* The fewest digits that read back as the same finite number, always with a point or an exponent.
 * It may scribble on the rest of SHORTEST_BYTES. */
char *put_shortest(char *to, double number);

#endif
