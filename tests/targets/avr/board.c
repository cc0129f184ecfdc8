/* A program on simavr's own model of a chip, with its timers, and a terminal on its serial port. */
#include <stdint.h>
#include <string.h>

#include "avr_uart.h"
#include "sim_avr.h"
#include "sim_io.h"

#define CLOCK_HZ 16000000
#define PATIENCE (10 * CLOCK_HZ)
#define UNUSED 0xa5

static avr_t *avr;
static char typed[512], line[512];
static size_t n_sent, n_printed;
static int has_room;

static avr_irq_t *port(int irq)
{
    return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), irq);
}

static void on_byte(avr_irq_t *irq, uint32_t byte, void *unused)
{
    if (n_printed < sizeof line - 1)
        line[n_printed++] = byte;
}

static void on_room(avr_irq_t *irq, uint32_t value, void *is_on)
{
    has_room = is_on != NULL;
}

/* Gives 0 on failure. */
int switch_on(const char *chip, uint8_t *flash, uint32_t flash_bytes)
{
    avr = avr_make_mcu_by_name(chip);
    if (!avr || avr_init(avr) || flash_bytes > avr->flashend + 1)
        return 0;
    avr->frequency = CLOCK_HZ;
    avr_loadcode(avr, flash, flash_bytes, 0);
    memset(avr->data + avr->ioend + 1, UNUSED, avr->ramend - avr->ioend);

    uint32_t flags = 0; /* Neither echo to our own terminal, nor sleep for real. */
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
    avr_irq_register_notify(port(UART_IRQ_OUTPUT), on_byte, NULL);
    avr_irq_register_notify(port(UART_IRQ_OUT_XON), on_room, avr);
    avr_irq_register_notify(port(UART_IRQ_OUT_XOFF), on_room, NULL);
    typed[n_sent = 0] = 0;
    has_room = 1;
    return 1;
}

void type(const char *text)
{
    strncpy(typed, text, sizeof typed - 1);
    n_sent = 0;
}

/* Runs until a whole line is printed. Gives NULL after a crash, or after ten seconds without one. */
const char *read_line(void)
{
    avr_cycle_count_t deadline = avr->cycle + PATIENCE;
    for (n_printed = 0; !n_printed || line[n_printed - 1] != '\n';) {
        if (has_room && typed[n_sent])
            avr_raise_irq(port(UART_IRQ_INPUT), typed[n_sent++]);
        if (avr_run(avr) != cpu_Running || avr->cycle > deadline)
            return NULL;
    }
    line[n_printed] = 0;
    return line;
}

/* The longest stretch of RAM that nothing has written, which lies between the data and the stack. */
int spare_ram(void)
{
    int longest = 0, length = 0;
    for (int at = avr->ioend + 1; at <= avr->ramend; at++) {
        length = avr->data[at] == UNUSED ? length + 1 : 0;
        longest = length > longest ? length : longest;
    }
    return longest;
}
