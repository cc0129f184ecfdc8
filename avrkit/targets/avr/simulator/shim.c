/* Steps simavr in a loop, and stops before any step that is illegal.

   simavr does not protect its host: a store past RAM corrupts the heap. So nothing runs that has
   not been checked here. The checks read one `rule` for each word of code, which guard.py makes
   from the instruction table. The enums and structures match guard.py, core.py and outcome.py. */
#include "core.h"

enum stop {
    PAUSED, RETURNED, BUDGET, OUTSIDE_CODE, INVALID, UNDEFINED, IO, SYSTEM,
    BAD_LOAD, BAD_STORE, BAD_FLASH_LOAD, STACK_OVERFLOW, STACK_UNDERFLOW,
};
enum check { NONE, SKIP, LOAD, STORE, FLASH_LOAD, PUSH, POP, CALL, RETURN, REFUSE };
enum access { READ = 1, WRITE = 2 };
enum mode { COUNT, PROFILE, TRACE };

struct rule {
    uint8_t check, words;
    uint8_t pointer;  /* The low register of the address, or 0 for a direct one. */
    uint8_t d, r, w;  /* For the trace: the two registers read, and the first written. */
    uint16_t offset;  /* Added to the pointer. For REFUSE, the reason. */
};

struct job {
    const struct rule *rules;
    const uint8_t *access; /* For each address: READ, WRITE, both or neither. */
    uint32_t code_words, flash_bytes;
    uint32_t stack_bottom, stack_top; /* The stack's bytes, below the return address. */
    uint64_t cycle_limit, step_limit;

    uint64_t *counts, *cycles_at; /* PROFILE: an entry for each word of code. */
    uint16_t *pc_column, *sp_column, *address_column, *written_column; /* TRACE: step_limit rows. */
    uint8_t *cycles_column, *d_column, *r_column, *sreg_column;

    uint64_t steps, cycles, path; /* The last is a hash of every pc. */
    uint32_t pc, last_pc, lowest_sp, address;
};

static inline uint16_t pair(const uint8_t *data, unsigned low)
{
    return data[low] | data[low + 1] << 8;
}

static inline uint8_t sreg(const avr_t *avr)
{
    uint64_t flags;
    memcpy(&flags, avr->sreg, 8);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    flags = __builtin_bswap64(flags);
#endif
    return flags * 0x0102040810204080 >> 56; /* Gathers bit 0 of each byte. */
}

/* Why the instruction may not run, or PAUSED if it may. Gives the address that it touches. */
static inline __attribute__((always_inline)) enum stop
inspect(struct job *job, const struct rule *rule, const uint8_t *data, uint32_t *address)
{
    uint32_t sp = pair(data, R_SPL), new_sp = sp;
    uint16_t target = (rule->pointer ? pair(data, rule->pointer) : 0) + rule->offset;
    enum access need = rule->check == STORE ? WRITE : READ;

    switch (rule->check) {
    case LOAD:
    case STORE:
        *address = target;
        if (sp + 1 < job->stack_bottom)
            return STACK_OVERFLOW;
        if (!(target <= RAM_END && job->access[target] & need) &&
            !(sp < target && target <= job->stack_top))
            return need == READ ? BAD_LOAD : BAD_STORE;
        break;
    case FLASH_LOAD:
        *address = target;
        return target < job->flash_bytes ? PAUSED : BAD_FLASH_LOAD;
    case PUSH:
    case CALL: {
        uint32_t size = rule->check == CALL ? RETURN_BYTES : 1;
        if (sp > job->stack_top)
            return STACK_UNDERFLOW;
        if (sp + 1 < job->stack_bottom + size)
            return STACK_OVERFLOW;
        new_sp = sp - size;
        *address = new_sp + 1;
        break;
    }
    case POP:
    case RETURN:
        *address = sp + 1;
        if (rule->check == RETURN && sp == job->stack_top)
            return RETURNED;
        if (sp + (rule->check == RETURN ? RETURN_BYTES : 1) > job->stack_top)
            return STACK_UNDERFLOW;
        if (sp + 1 < job->stack_bottom)
            return STACK_OVERFLOW;
        break;
    default:
        return rule->offset;
    }
    /* SP is judged only when memory is used, because it is set one half at a time. */
    if (new_sp < job->lowest_sp)
        job->lowest_sp = new_sp;
    return PAUSED;
}

static inline __attribute__((always_inline)) enum stop
loop(avr_t *avr, struct job *shared, const enum mode mode)
{
    struct job job = *shared; /* A private copy, which simavr's stores cannot alias. */
    const uint8_t *data = avr->data;
    uint32_t pc = avr->pc / 2, address = 0;
    enum stop stop = PAUSED;

    while (job.steps < job.step_limit) {
        uint64_t before = avr->cycle;
        if (pc >= job.code_words || before >= job.cycle_limit) {
            stop = pc >= job.code_words ? OUTSIDE_CODE : BUDGET;
            break;
        }
        const struct rule *rule = &job.rules[pc];
        address = 0;
        if (rule->check > SKIP && (stop = inspect(&job, rule, data, &address)) > RETURNED)
            break;
        if (mode == TRACE) {
            job.pc_column[job.steps] = pc;
            job.address_column[job.steps] = address;
            job.d_column[job.steps] = data[rule->d];
            job.r_column[job.steps] = data[rule->r];
        }

        uint32_t next = avr_run_one(avr) / 2;
        /* simavr 1.6 takes some `adiw` and `sbiw` for two words long, and skips one too many. */
        if (rule->check == SKIP && next == pc + 3 && rule[1].words == 1) {
            next--;
            avr->cycle--;
        }
        avr->pc = 2 * next;

        if (mode == PROFILE) {
            job.counts[pc]++;
            job.cycles_at[pc] += avr->cycle - before;
        } else if (mode == TRACE) {
            job.cycles_column[job.steps] = avr->cycle - before;
            job.written_column[job.steps] = pair(data, rule->w);
            job.sp_column[job.steps] = pair(data, R_SPL);
            job.sreg_column[job.steps] = sreg(avr);
        }
        job.steps++;
        job.path = (job.path ^ pc) * 0x100000001b3u + 1;
        job.last_pc = pc;
        pc = next;
        if (stop == RETURNED)
            break;
    }
    job.pc = pc;
    job.address = address;
    job.cycles = avr->cycle;
    *shared = job;
    return stop;
}

/* Runs until the kernel returns, is stopped, or reaches step_limit, from which it can go on. */
int avrkit_run(avr_t *avr, struct job *job, int mode)
{
    switch (mode) { /* Each mode gets a loop of its own, with no tests for the others. */
    case PROFILE:
        return loop(avr, job, PROFILE);
    case TRACE:
        return loop(avr, job, TRACE);
    default:
        return loop(avr, job, COUNT);
    }
}

/* Copies out the registers, I/O space and RAM, and returns SREG. */
uint8_t avrkit_state(const avr_t *avr, uint8_t *data)
{
    memcpy(data, avr->data, RAM_END + 1);
    return sreg(avr);
}
