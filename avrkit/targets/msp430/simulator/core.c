/* The MSP430's CPU and multiplier, with a guard that stops before any step that is illegal.

   Nothing here decodes or times an instruction: rules.py makes a `rule` for each word of code from
   the instruction table. core.py defines OPS, RESULT_CYCLES and the chip's addresses. The enums and
   structures match those two files, chips.py and outcome.py. */
#include <stdint.h>
#include <string.h>

enum stop {
    PAUSED, RETURNED, BUDGET, OUTSIDE_CODE, INVALID, UNDEFINED, IO, SYSTEM, BAD_LOAD, BAD_STORE,
    BAD_FLASH_LOAD, STACK_OVERFLOW, STACK_UNDERFLOW, TRACE_CAP, ODD_ADDRESS, TOO_EARLY, MIXED_WIDTHS,
};
enum op { OPS };
enum mode { REGISTER, CONSTANT, IMMEDIATE, INDIRECT, INCREMENT, INDEXED, SYMBOLIC, ABSOLUTE };
enum access { READ = 1, WRITE = 2 };
enum flag { C = 1, Z = 2, N = 4, GIE = 8, V = 0x100 };
enum registers {
    PC, SP, SR, CG, OP1L = 16, OP1H, OP2L, OP2H, RES0, RES1, RES2, RES3, SUMEXT,
    SOURCE, TARGET, RESULT, WORKING, CONTROL = WORKING + 8, TRACED,
};
/* The multiplier's addresses, in words from its first; and the bits of MPY32CTL0. */
enum port {
    TO_OP2 = 4, TO_RESLO, TO_RESHI, TO_SUMEXT, TO_OP1L, TO_OP2L = 16, TO_OP2H, TO_RES0,
    TO_CONTROL = 22,
};
enum control {
    CARRY = 1, SIGNED = 0x10, ACCUMULATE = 0x20, WIDE_OP1 = 0x40, WIDE_OP2 = 0x80,
    DELAY_WRITES = 0x100, DELAY_FOR_32 = 0x200,
};
static const uint8_t CYCLES_UNTIL[4][2][5] = RESULT_CYCLES; /* By WIDE_OP1 and WIDE_OP2. */

/* It lies at the start of data space, where a chip has peripherals that no kernel may touch. */
struct chip {
    uint16_t r[TRACED];
    uint16_t narrow, wide; /* A bit for each of RES0 to RES3 that a product of that width left. */
    uint16_t awaits_op2h;
    int64_t ready[5]; /* The cycle at which each of RES0 to SUMEXT may be read. */
};

struct rule {
    uint8_t op, refusal, is_byte, words, cycles, count, access; /* The last is of the target. */
    struct operand { uint8_t mode, number, read_cycle; } source, target;
    uint8_t is_return;
    uint16_t constant; /* From the generator, or the distance of a jump. */
};

struct row {
    uint16_t pc, cycles, source, target; /* The last two are addresses. */
    uint16_t r[TRACED];
};

struct job {
    const struct rule *rules;
    const uint16_t *flash;
    const uint8_t *access; /* For each address of RAM: READ, WRITE, both or neither. */
    uint8_t *data;
    struct row *rows;
    uint64_t *counts, *cycles_at;
    uint64_t cycle_limit, step_limit, steps, cycles, path;
    uint32_t flash_words, stack_bottom, stack_top; /* The return address lies at stack_top. */
    uint32_t pc, last_pc, lowest_sp, address;
};

#define TRY(call) do { enum stop stop = call; if (stop) return stop; } while (0)
#define INLINE static inline __attribute__((always_inline))

INLINE int is_port(uint16_t address)
{
    return MULTIPLIER <= address && address < MULTIPLIER_END;
}

/* The register that an address of the multiplier stands for. */
INLINE unsigned register_at(unsigned port)
{
    return port < TO_OP2      ? OP1L
           : port == TO_OP2   ? OP2L
           : port < TO_SUMEXT ? RES0 + port - TO_RESLO
           : port < TO_OP1L   ? SUMEXT
           : port < TO_OP2L   ? OP1L + port % 2
           : port < TO_CONTROL ? OP2L + port - TO_OP2L
                               : CONTROL;
}

static enum stop read_port(const struct chip *chip, unsigned port, int64_t now, uint16_t *value)
{
    unsigned number = register_at(port), k = number == CONTROL ? 4 : number - RES0;
    if (k <= 4 && (chip->awaits_op2h || now < chip->ready[k]))
        return TOO_EARLY;
    if ((number == RES2 || number == RES3) && chip->narrow >> k & 1)
        return MIXED_WIDTHS;
    *value = chip->r[number];
    return PAUSED;
}

static void multiply(struct chip *chip)
{
    uint16_t *r = chip->r, control = r[CONTROL];
    int n_x = control & WIDE_OP1 ? 2 : 1, n_y = control & WIDE_OP2 ? 2 : 1;
    int n = n_x + n_y > 2 ? 4 : 2;
    uint64_t x = 0, y = 0, sum = 0, mask = ~(uint64_t)0 >> (64 - 16 * n);
    for (int j = 0; j < n_y; j++)
        for (int i = 0; i < n_x; i++) {
            uint32_t part = (uint32_t)r[OP1L + i] * r[OP2L + j];
            r[WORKING + 4 * j + 2 * i] = part, r[WORKING + 4 * j + 2 * i + 1] = part >> 16;
            x |= (uint64_t)r[OP1L + i] << 16 * i, y |= (uint64_t)r[OP2L + j] << 16 * j;
        }
    if (control & SIGNED)
        x -= x >> (16 * n_x - 1) << 16 * n_x, y -= y >> (16 * n_y - 1) << 16 * n_y;
    for (int k = 0; k < n && control & ACCUMULATE; k++)
        sum |= (uint64_t)r[RES0 + k] << 16 * k;
    uint64_t total = (sum + x * y) & mask;
    for (int k = 0; k < n; k++)
        r[RES0 + k] = total >> 16 * k;
    int sign = r[RES0 + n - 1] >> 15, carry = total < sum;
    r[SUMEXT] = control & SIGNED ? -sign : carry;
    r[CONTROL] = (control & ~CARRY) | ((control & (SIGNED | ACCUMULATE)) == SIGNED ? sign : carry);
    chip->narrow = n == 2 ? 15 : 0, chip->wide = 15 - chip->narrow;
}

/* The write comes at the cycle `end`, which moves on if the multiplier makes the CPU wait. */
static enum stop write_port(struct chip *chip, unsigned port, uint16_t value, int64_t *end)
{
    uint16_t *r = chip->r, control = r[CONTROL];
    unsigned number = register_at(port);
    if (number == SUMEXT || (number == CONTROL && value & 0xFC0E))
        return UNDEFINED; /* Fractions and saturation are not modelled. */
    if ((number == OP2H) != chip->awaits_op2h)
        return number == OP2H ? UNDEFINED : TOO_EARLY;
    if (number != OP2H && *end < chip->ready[4]) {
        int64_t free = chip->ready[control & DELAY_FOR_32 ? 1 : 4];
        /* With DELAY_FOR_32, the words above RES1 are spoiled, and that is not modelled. */
        if (!(control & DELAY_WRITES) || free < chip->ready[4])
            return TOO_EARLY;
        *end = free;
    }
    if (number == OP1L || number == OP1H) {
        unsigned mode = port < TO_OP2 ? port : (port - TO_OP1L) / 2;
        control = (control & ~(SIGNED | ACCUMULATE | WIDE_OP1)) | mode * SIGNED;
        control |= number == OP1H ? WIDE_OP1 : 0;
    } else if (number == OP2L) {
        control = port == TO_OP2 ? control & ~WIDE_OP2 : control | WIDE_OP2;
        int is_wide = control & (WIDE_OP1 | WIDE_OP2);
        if (control & ACCUMULATE && (is_wide ? chip->narrow : chip->wide & 3))
            return MIXED_WIDTHS;
    } else if (RES0 <= number && number <= RES3)
        chip->narrow &= ~(1 << (number - RES0)), chip->wide &= ~(1 << (number - RES0));
    r[CONTROL] = control, r[number] = value;
    if (number == OP2L || number == OP2H) {
        const uint8_t *until = CYCLES_UNTIL[control / WIDE_OP1 % 4][number == OP2H];
        for (int k = 0; k < 5; k++)
            if (chip->ready[k] < *end + until[k])
                chip->ready[k] = *end + until[k];
        if (!(chip->awaits_op2h = port == TO_OP2L))
            multiply(chip);
    }
    return PAUSED;
}

INLINE enum stop check(struct job *job, uint16_t sp, uint16_t at, int is_byte, enum access need)
{
    job->address = at;
    if (at % 2 && !is_byte)
        return ODD_ADDRESS;
    if ((sp <= at && at < job->stack_top) || (at < RAM_END && job->access[at] & need))
        return PAUSED;
    if (is_port(at))
        return is_byte ? UNDEFINED : PAUSED;
    if (at < PERIPHERALS_END)
        return IO;
    if (need == READ && at >= FLASH_START)
        return at / 2 < job->flash_words ? PAUSED : BAD_FLASH_LOAD;
    return need == READ ? BAD_LOAD : BAD_STORE;
}

/* Gives the whole word that holds the address. */
INLINE enum stop load(struct job *job, const struct chip *chip, uint16_t at, int64_t now,
                      uint16_t *word)
{
    if (is_port(at))
        return read_port(chip, (at - MULTIPLIER) / 2, now, word);
    *word = at >= FLASH_START ? job->flash[at / 2] : ((uint16_t *)job->data)[at / 2];
    return PAUSED;
}

INLINE enum stop check_sp(struct job *job, int32_t sp)
{
    job->address = sp;
    return sp % 2                            ? ODD_ADDRESS
           : sp < (int32_t)job->stack_bottom ? STACK_OVERFLOW
           : sp > (int32_t)job->stack_top    ? STACK_UNDERFLOW
                                             : PAUSED;
}

/* An instruction under way. It changes the CPU only once nothing can stop it. */
struct step {
    uint32_t word; /* The pc of the next word that it takes. */
    uint16_t moved, to; /* The pointer that it moves on, or CG; and that pointer's new value. */
};

INLINE uint16_t current(const uint16_t *r, const struct step *step, unsigned number)
{
    return number == PC ? 2 * step->word : number == step->moved ? step->to : r[number];
}

/* Finds an operand, and reads it if `need` says so. `at` stays 0 unless it is in memory. */
INLINE enum stop fetch(struct job *job, const struct chip *chip, const struct rule *rule,
                       struct operand operand, enum access need, struct step *step, uint16_t *at,
                       uint16_t *value)
{
    uint16_t base = current(chip->r, step, operand.number), sp = current(chip->r, step, SP);
    switch (operand.mode) {
    case REGISTER: *value = base; return PAUSED;
    case CONSTANT: *value = rule->constant; return PAUSED;
    case IMMEDIATE: *value = job->flash[step->word++]; return PAUSED;
    case INCREMENT:
        step->moved = operand.number;
        step->to = base + (rule->is_byte && operand.number != SP ? 1 : 2);
        if (operand.number == SP && !(rule->is_return && base == job->stack_top))
            TRY(check_sp(job, step->to));
        else if (operand.number == SP) {
            *at = base, *value = ((uint16_t *)job->data)[base / 2];
            return PAUSED;
        }
        /* fall through */
    case INDIRECT: *at = base; break;
    case SYMBOLIC: base = 2 * step->word; /* fall through */
    default: *at = (operand.mode == ABSOLUTE ? 0 : base) + job->flash[step->word++];
    }
    TRY(check(job, sp, *at, rule->is_byte, need & WRITE ? WRITE : READ));
    if (need & READ) {
        TRY(load(job, chip, *at, job->cycles + operand.read_cycle, value));
        *value = rule->is_byte ? *value >> *at % 2 * 8 & 0xFF : *value;
    }
    return PAUSED;
}

/* The result of an instruction that computes, and the flags after it. */
INLINE uint16_t compute(enum op op, uint32_t s, uint32_t d, uint32_t top, uint16_t *sr)
{
    uint32_t mask = 2 * top - 1, carry = *sr & C, z, overflow = 0;
    s &= mask, d &= mask;
    switch (op) {
    case OP_MOV: return s;
    case OP_BIC: return d & ~s;
    case OP_BIS: return d | s;
    case OP_SWPB: return d >> 8 | d << 8;
    case OP_SUB: case OP_CMP: carry = 1; /* fall through */
    case OP_SUBC: s ^= mask; goto add;
    case OP_RLAM: s = d; /* fall through */
    case OP_ADD: carry = 0; /* fall through */
    case OP_ADDC:
    add:
        z = d + s + carry, carry = z > mask, overflow = (z ^ s) & (z ^ d);
        break;
    case OP_XOR: z = d ^ s, carry = !!z, overflow = d & s; break;
    case OP_AND: case OP_BIT: z = d & s, carry = !!z; break;
    case OP_SXT: z = (uint16_t)(int8_t)d, carry = !!z; break;
    default: /* A shift to the right. */
        z = d >> 1 | (op == OP_RRUM ? 0 : op == OP_RRC || op == OP_RRCM ? carry * top : d & top);
        carry = d & 1;
    }
    z &= mask;
    *sr = (*sr & GIE) | carry | (z ? 0 : Z) | (z & top ? N : 0) | (overflow & top ? V : 0);
    return z;
}

INLINE int is_taken(enum op op, uint16_t sr)
{
    int is_less = !(sr & N) != !(sr & V);
    switch (op) {
    case OP_JNE: return !(sr & Z);
    case OP_JEQ: return sr & Z;
    case OP_JNC: return !(sr & C);
    case OP_JC: return sr & C;
    case OP_JN: return sr & N;
    case OP_JGE: return !is_less;
    case OP_JL: return is_less;
    default: return 1;
    }
}

INLINE enum stop move_registers(struct job *job, uint16_t *r, const struct rule *rule, uint16_t *at)
{
    int32_t size = 2 * rule->count, sp = r[SP] + (rule->op == OP_PUSHM ? -size : size);
    TRY(check_sp(job, sp));
    *at = rule->op == OP_PUSHM ? sp : r[SP];
    void *stack = job->data + *at, *lowest = &r[rule->target.number + 1 - rule->count];
    memcpy(rule->op == OP_PUSHM ? stack : lowest, rule->op == OP_PUSHM ? lowest : stack, size);
    r[SP] = sp;
    return PAUSED;
}

/* Runs the instruction at job->pc, or says why it may not run. Sets r[PC] and the cycle `end`. */
INLINE enum stop run_one(struct job *job, struct chip *chip, const struct rule *rule,
                         uint16_t *from, uint16_t *to, int64_t *end)
{
    uint16_t *r = chip->r, *memory = (uint16_t *)job->data, s = 0, d = 0, z = 0, sr = r[SR];
    struct step step = {job->pc + 1, CG, 0};
    enum op op = rule->op;
    r[PC] = 2 * (job->pc + rule->words);
    if (OP_JNE <= op && op <= OP_JMP) {
        r[PC] = is_taken(op, sr) ? 2 * job->pc + rule->constant : r[PC];
        return PAUSED;
    }
    if (op == OP_PUSHM || op == OP_POPM)
        return move_registers(job, r, rule, op == OP_PUSHM ? to : from);
    TRY(fetch(job, chip, rule, rule->source, READ, &step, from, &s));
    if (op == OP_PUSH || op == OP_CALL) {
        TRY(check_sp(job, *to = current(r, &step, SP) - 2));
        if (op == OP_CALL && s % 2)
            return job->address = s, ODD_ADDRESS;
        z = op == OP_CALL ? r[PC] : rule->is_byte ? (memory[*to / 2] & 0xFF00) | (s & 0xFF) : s;
        r[step.moved] = step.to, r[SP] = *to, r[SOURCE] = s, r[WORKING] = memory[*to / 2] = z;
        r[PC] = op == OP_CALL ? s : r[PC];
        return PAUSED;
    }
    TRY(fetch(job, chip, rule, rule->target, rule->access, &step, to, &d));
    z = compute(op, s, d, rule->is_byte ? 0x80 : 0x8000, &sr);
    for (int k = 1; k < rule->count; k++)
        r[WORKING + k - 1] = z, z = compute(op, 0, z, 0x8000, &sr);

    r[WORKING + 3] = op == OP_BIC ? ~s : r[WORKING + 3];

    unsigned written = rule->access & WRITE && !*to ? rule->target.number : CG;
    if (written == SP)
        TRY(check_sp(job, z));
    if (written == PC && z % 2 && !(rule->is_return && *from == job->stack_top))
        return job->address = z, ODD_ADDRESS;
    if (written == SR && z & 0xF0)
        return SYSTEM; /* These bits stop the clocks. */
    if (rule->access & WRITE && is_port(*to))
        TRY(write_port(chip, (*to - MULTIPLIER) / 2, z, end));
    else if (rule->access & WRITE && *to) {
        memcpy(job->data + *to, &z, rule->is_byte ? 1 : 2);
        if (rule->is_byte)
            r[WORKING] = memory[*to / 2];
    }
    r[step.moved] = step.to, r[SR] = sr;
    r[written] = written == SR ? z & (C | Z | N | GIE | V) : z;
    r[CG] = 0, r[SOURCE] = s, r[TARGET] = d, r[RESULT] = z;
    return PAUSED;
}

/* Runs until the kernel returns, is stopped, or reaches step_limit, from which it can go on. */
int avrkit_run(struct job *shared)
{
    struct job job = *shared; /* Private copies, which stores to data space cannot alias. */
    struct chip chip;
    enum stop stop = PAUSED;
    memcpy(&chip, job.data, sizeof chip);
    for (int k = 0; k < 5; k++) /* In data space, they count from the next instruction. */
        chip.ready[k] += job.cycles;

    while (!stop && job.steps < job.step_limit) {
        const struct rule *rule = &job.rules[job.pc < job.flash_words ? job.pc : 0];
        uint16_t from = 0, to = 0;
        int64_t end = job.cycles + rule->cycles;
        stop = rule->refusal ? rule->refusal : job.cycles >= job.cycle_limit ? BUDGET : PAUSED;
        if (stop || (stop = run_one(&job, &chip, rule, &from, &to, &end)))
            break;
        if (job.rows) {
            struct row *row = &job.rows[job.steps];
            row->pc = job.pc, row->cycles = end - job.cycles, row->source = from, row->target = to;
            memcpy(row->r, chip.r, sizeof row->r);
        } else if (job.counts)
            job.counts[job.pc]++, job.cycles_at[job.pc] += end - job.cycles;
        if (chip.r[SP] < job.lowest_sp)
            job.lowest_sp = chip.r[SP];
        job.steps++, job.cycles = end;
        job.path = (job.path ^ job.pc) * 0x100000001b3u + 1;
        job.last_pc = job.pc, job.pc = chip.r[PC] / 2;
        stop = chip.r[SP] > job.stack_top ? RETURNED : PAUSED;
    }
    chip.r[PC] = 2 * job.pc;
    for (int k = 0; k < 5; k++)
        chip.ready[k] -= job.cycles;
    memcpy(job.data, &chip, sizeof chip);
    *shared = job;
    return stop;
}
