/* The benchmark's yardstick: simavr in a loop, with no guard. Only for code known to be safe. */
#include "core.h"

uint64_t avrkit_run_bare(avr_t *avr, uint64_t steps)
{
    while (steps--)
        avr->pc = avr_run_one(avr);
    return avr->cycle;
}
