/* A whole program on simavr's own model of a chip, from reset, with none of avrkit's shim. */
#include <stdint.h>
#include <string.h>

#include "sim_avr.h"

struct measured {
    uint64_t cycles, stack_bytes, returned, ram_start, ram_end, flash_bytes;
    uint8_t z[512], on_entry[0x2200];
};

static unsigned pair(const avr_t *avr, unsigned low)
{
    return avr->data[low] | avr->data[low + 1] << 8;
}

static int run_to(avr_t *avr, uint32_t pc)
{
    while (avr->pc != pc)
        if (avr_run(avr) != cpu_Running || avr->cycle > 200000000)
            return 0;
    return 1;
}

/* Measures the first call of the function at `entry`, and goes on to `end`. Gives 0 on failure. */
int measure(const char *chip, uint8_t *flash, uint32_t flash_bytes, uint32_t entry, uint32_t end,
            uint32_t z_bytes, struct measured *out)
{
    avr_t *avr = avr_make_mcu_by_name(chip);
    if (!avr || avr_init(avr) || flash_bytes > avr->flashend + 1)
        return 0;
    avr_loadcode(avr, flash, flash_bytes, 0);
    if (!run_to(avr, entry))
        return 0;

    memcpy(out->on_entry, avr->data, avr->ramend + 1);
    unsigned z = pair(avr, 24), first_sp = pair(avr, R_SPL), lowest_sp = first_sp, caller = 0;
    for (int i = 1; i <= avr->address_size; i++)
        caller = caller << 8 | avr->data[first_sp + i];
    uint64_t first_cycle = avr->cycle;
    int half_set = 0; /* SP means nothing between the writes to its two halves. */
    while (avr->pc != 2 * caller) {
        unsigned word = (avr->flash[avr->pc] | avr->flash[avr->pc + 1] << 8) & 0xfe0f;
        half_set ^= word == 0xbe0d || word == 0xbe0e;
        if (avr_run(avr) != cpu_Running || avr->cycle > 200000000)
            return 0;
        if (!half_set && pair(avr, R_SPL) < lowest_sp)
            lowest_sp = pair(avr, R_SPL);
    }
    out->cycles = avr->cycle - first_cycle;
    out->stack_bytes = first_sp - lowest_sp;
    memcpy(out->z, avr->data + z, z_bytes);

    int has_ended = run_to(avr, end);
    out->returned = pair(avr, 24);
    out->ram_start = avr->ioend + 1, out->ram_end = avr->ramend;
    out->flash_bytes = avr->flashend + 1;
    avr_terminate(avr);
    return has_ended;
}
