/* This file traces nothing, so a change to the schema does not compile it again. */
#include "load.h"

#define WORKERS 4U

double load_after(unsigned requests)
{
    return requests < WORKERS ? (double)requests / WORKERS : 1;
}
