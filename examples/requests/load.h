#ifndef LOAD_H
#define LOAD_H

/* The share of the server's workers that are busy, from 0 to 1. */
double load_after(unsigned requests);

#endif
