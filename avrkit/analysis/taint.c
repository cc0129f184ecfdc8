/* Following secrets through a trace, quickly enough for a whole scalar multiplication.
 *
 * A taint has a byte for each bit of the value, and in that byte a bit for each secret. Only a copy
 * of SREG has bytes that differ, so that saving and restoring it keeps the flags apart.
 */
#include <stdint.h>

typedef uint64_t taint;

/* These match leakage.py. */
enum kind { COMPUTE, COPY, LOAD, LOAD_FLASH, STORE, READ_SREG, WRITE_SREG, WRITE_SP, JUMP, CALL, RETURN };

struct rule {
    uint8_t kind, reads[2], writes[2], flags_read, flags_written, pointer, moves_pointer;
};

#define EVERY_BIT 0x0101010101010101u
#define Z_FLAG 0x02
#define SREG 0x5f

static uint8_t secrets_in(taint value)
{
    value |= value >> 32;
    value |= value >> 16;
    return value | value >> 8;
}

/* ff in the byte of each flag that is named. */
static taint lanes(uint8_t flags)
{
    taint spread = flags * EVERY_BIT & 0x8040201008040201u;
    return ((spread + 0x7f7f7f7f7f7f7f7fu) >> 7 & EVERY_BIT) * 0xff;
}

/* `data` has a taint for each address. Sets each step's `path` and `place` to the secrets on which
 * its successor and its address depend. */
void avrkit_follow(const struct rule *rules, taint *data, uint64_t steps, const uint16_t *pc,
                   const uint16_t *address, uint8_t *path, uint8_t *place)
{
    for (uint64_t step = 0; step < steps; step++) {
        const struct rule *rule = &rules[pc[step]];
        taint first = data[rule->reads[0]], second = data[rule->reads[1]], via = 0, steering = 0;
        taint *cell = &data[address[step]], flags = data[SREG] & lanes(rule->flags_read);

        if (rule->pointer) {
            via = secrets_in(data[rule->pointer] | data[rule->pointer + 1]) * EVERY_BIT;
            if (rule->moves_pointer)
                data[rule->pointer] = data[rule->pointer + 1] = via;
        }
        switch (rule->kind) {
        case COMPUTE: { /* `sbc` and its kin read Z only to pass it on. */
            taint zero = flags & lanes(Z_FLAG), written = lanes(rule->flags_written);
            taint result = secrets_in(first | second | (flags ^ zero)) * EVERY_BIT;
            data[SREG] = (data[SREG] & ~written) | (result & written) | zero;
            data[rule->writes[0]] = data[rule->writes[1]] = result;
            break;
        }
        case COPY:
            data[rule->writes[0]] = first;
            data[rule->writes[1]] = second;
            break;
        case LOAD:
            data[rule->writes[0]] = *cell;
            break;
        case LOAD_FLASH:
            data[rule->writes[0]] = via;
            break;
        case STORE:
            *cell = first;
            break;
        case READ_SREG:
            data[rule->writes[0]] = flags;
            break;
        case WRITE_SREG:
            data[SREG] = first;
            break;
        case WRITE_SP: /* It is the address of every later push. */
            via = first;
            break;
        case RETURN:
            steering = cell[0] | cell[1];
            break;
        case CALL:
            cell[0] = cell[1] = 0;
            /* fall through */
        case JUMP:
            steering = first | second | flags;
        }
        path[step] = secrets_in(steering);
        place[step] = secrets_in(via);
    }
}
