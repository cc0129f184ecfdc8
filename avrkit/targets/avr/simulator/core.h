/* A bare core: simavr's CPU and memories, with no peripherals to misbehave.
   core.py defines MCU, RAM_END, FLASH_BYTES and RETURN_BYTES for the chip. */
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "sim_avr.h"
#include "sim_core.h"

#define SKIPPED_BYTES 4 /* A skip looks at the instruction after itself, even past the code's end. */

static void say_nothing(avr_t *avr, const int level, const char *format, va_list arguments)
{
    (void)avr, (void)level, (void)format, (void)arguments;
}

/* simavr leaks a core that is freed, so callers keep theirs. */
avr_t *avrkit_new_core(void)
{
    static const avr_t model = {
        .mmcu = MCU,
        .ioend = 0xff,
        .ramend = RAM_END,
        .flashend = FLASH_BYTES - 1,
        .eind = RETURN_BYTES == 3 ? 0x5c : 0, /* With it, simavr pushes a third byte. */
        .vector_size = 4,
    };
    avr_global_logger_set(say_nothing);
    avr_t *avr = avr_core_allocate(&model, sizeof model);
    if (!avr || avr_init(avr))
        return NULL;
    avr->flash = realloc(avr->flash, FLASH_BYTES + SKIPPED_BYTES);
    return avr->flash ? avr : NULL;
}

/* Loads a program, and the registers, I/O space and RAM that it starts with. */
void avrkit_start(avr_t *avr, const uint8_t *flash, uint32_t flash_bytes, const uint8_t *data,
                  uint8_t sreg, uint32_t pc, uint32_t sp)
{
    memcpy(avr->flash, flash, flash_bytes);
    memset(avr->flash + flash_bytes, 0, SKIPPED_BYTES);
    memcpy(avr->data, data, RAM_END + 1);
    avr->data[R_SPL] = sp, avr->data[R_SPH] = sp >> 8;
    for (int bit = 0; bit < 8; bit++)
        avr->sreg[bit] = sreg >> bit & 1;
    avr->pc = 2 * pc;
    avr->cycle = 0;
    avr->state = cpu_Running;
    avr->interrupt_state = 0;
    avr->run_cycle_count = avr->run_cycle_limit = 1; /* avr_run_one then runs one instruction. */
}
