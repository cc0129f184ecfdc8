/* Following marked inputs through events, bit by bit, quickly enough for a scalar multiplication.
 *
 * The marked inputs are the secrets, or else all that is unset. A bit is the XOR of three parts:
 * a constant, something that VARIES with unmarked inputs, and some marked unknowns. Each unknown is
 * a random number, and HASH holds their XOR, so an unknown that is XORed in twice drops out. Any
 * other function of marked bits is a new unknown. LABEL says which inputs the bit depends on, and
 * is zero if it depends on none.
 *
 * No value is read from the events, so what is found holds for every run with the same path and
 * addresses. The constants and structures match taint.py, which defines LIMB_BITS, RETURN_CELLS,
 * FLAGS_CELL, FLAG_BITS and CARRY_MEANS_BORROW for the chip.
 */
#include <stdint.h>

typedef uint64_t bit;
typedef struct { bit at[LIMB_BITS]; } limb;

#define TOP (LIMB_BITS - 1)
#define ONE ((bit)1)
#define VARIES ((bit)2)
#define LABEL ((bit)0xffffff << 2)
#define HASH (~(bit)0 << 26)
/* A secret's label has a bit for each operand. That of an unset bit has its origin in the low
 * byte, and above that the complement of the pc that first read it. Of two such labels the greater
 * is kept, which names the earlier line. */
#define ORIGIN ((bit)0xff << 2)
#define READER ((bit)0xffff << 10)

enum flag { C, Z, N, V, S, H, FLAGS };
static const int BIT_OF[FLAGS] = {FLAG_BITS}; /* Each one's place in the status register. */
enum origin { NEVER_STORED = 253, BELOW_SP };
enum kind {
    COPY, CONSTANT, COPY_BIT, ADD, SUBTRACT, NEGATE, ADD_TO_PAIR, SUBTRACT_FROM_PAIR, AND, OR, XOR,
    COMPLEMENT, SHIFT_RIGHT, SHIFT_SIGNED, SWAP_HALVES, EXTEND_SIGN, GATHER, PRODUCT, LOAD,
    LOAD_FLASH, STORE, PUSH, POP, READ_FLAGS, WRITE_FLAGS, READ_SP, WRITE_SP, BRANCH_ON_BIT,
    BRANCH_IF_EQUAL, JUMP, CALL, RETURN,
};

struct rule {
    uint16_t kind, x, y, to, copies; /* The cells that it reads, the first it writes, how many. */
    uint16_t from_bit, to_bit, reads_carry, chains_zero, flags_written;
    uint16_t pointer, pointer_cells, moves_pointer, is_byte;
    uint16_t gathered; /* For GATHER: a bit for each cell that it reads, from x up. */
};

#define IS_BYTE(rule) (LIMB_BITS > 8 && (rule)->is_byte)

struct walk {
    const struct rule *rules; /* For each action. */
    limb *cells;              /* Data space, the flags, and a cell for each constant. */
    uint64_t seed;
    uint32_t follows_unset, stack_bottom, lowest_stored;
};

static inline bit labels(const struct walk *walk, bit x, bit y)
{
    x &= LABEL, y &= LABEL;
    return walk->follows_unset ? (x > y ? x : y) : x | y;
}

static inline bit label_of(const struct walk *walk, const limb *x)
{
    bit any = 0, label = 0;
    for (int i = 0; i < LIMB_BITS; i++)
        any |= x->at[i];
    if (!walk->follows_unset || !(any & LABEL))
        return any & LABEL;
    for (int i = 0; i < LIMB_BITS; i++)
        label = labels(walk, label, x->at[i]);
    return label;
}

/* A bit about which nothing is known but what it depends on. */
static inline bit unknown(struct walk *walk, bit label)
{
    uint64_t n = walk->seed += 0x9e3779b97f4a7c15u;
    return label ? ((n ^ n >> 31) * 0xd6e8feb86659fd93u & HASH) | label : VARIES;
}

static inline limb unknown_limb(struct walk *walk, bit label)
{
    limb x;
    bit first = unknown(walk, label), hash = first & HASH, rest = first & ~HASH;
    for (int i = 0; i < LIMB_BITS; i++) /* No sum of shifts of one random number is zero. */
        x.at[i] = hash << i | rest;
    return x;
}

static inline bit xor(const struct walk *walk, bit x, bit y)
{
    bit sum = ((x ^ y) & (HASH | ONE)) | ((x | y) & VARIES);
    return sum & HASH ? sum | labels(walk, x, y) : sum;
}

static inline int are_equal(bit x, bit y)
{
    return !((x ^ y) & ~LABEL) && !(x & VARIES);
}

/* The carry out of x + y + c. With c = 0 it is `and`, and with c = 1 `or`. */
static inline bit majority(struct walk *walk, bit x, bit y, bit c)
{
    if (are_equal(x, y) || are_equal(x, c) || are_equal(y, c ^ ONE))
        return x;
    if (are_equal(y, c) || are_equal(x, c ^ ONE))
        return y;
    return are_equal(x, y ^ ONE) ? c : unknown(walk, labels(walk, labels(walk, x, y), c));
}

static inline bit is_zero(struct walk *walk, const limb *x)
{
    bit label = 0, last = 0;
    int open = 0;
    for (int i = 0; i < LIMB_BITS; i++) {
        if (x->at[i] == ONE)
            return 0;
        if (x->at[i])
            open++, last = x->at[i], label = labels(walk, label, last);
    }
    return open < 2 ? last ^ ONE : unknown(walk, label);
}

/* A copy of a bit, with a note of its reader if it is unset and has had none. */
static inline bit seen(const struct walk *walk, bit x, uint32_t pc)
{
    return walk->follows_unset && x & LABEL && !(x & READER) ? x | (bit)(0xffff - pc) << 10 : x;
}

static inline limb fetch(const struct walk *walk, uint32_t cell, uint32_t pc)
{
    limb x = walk->cells[cell];
    if (walk->follows_unset && label_of(walk, &x))
        for (int i = 0; i < LIMB_BITS; i++)
            x.at[i] = seen(walk, x.at[i], pc);
    return x;
}

static inline bit label_of_cells(const struct walk *walk, uint32_t first, int count, uint32_t pc)
{
    bit label = 0;
    for (int i = 0; i < count; i++) {
        limb x = fetch(walk, first + i, pc);
        label = labels(walk, label, label_of(walk, &x));
    }
    return label;
}

/* x + y + carry, or with `minus` = ONE, x - y - carry. Sets C, H and V. */
static inline limb add(struct walk *walk, limb x, const limb *y, bit carry, bit minus, bit *flags)
{
    bit before = carry ^= minus;
    for (int i = 0; i < LIMB_BITS; i++) {
        bit left = x.at[i], right = y ? y->at[i] ^ minus : left; /* No y: x is added to itself. */
        before = carry;
        x.at[i] = y ? xor(walk, xor(walk, left, right), carry) : carry;
        carry = y ? majority(walk, left, right, carry) : left;
        if (i == 3)
            flags[H] = carry ^ minus;
    }
    flags[C] = carry ^ minus;
    flags[V] = xor(walk, before, carry);
    return x;
}

/* Most sums and products in a kernel are of unrelated marked limbs, and all that they write is
 * unknown. Says whether this is one, and has been done. */
static inline int scramble(struct walk *walk, const struct rule *rule, const limb *x, const limb *y,
                           bit carry, bit zero)
{
    int is_product = rule->kind == PRODUCT, is_sum = rule->kind == ADD || rule->kind == SUBTRACT;
    if (!(x->at[0] & LABEL && x->at[TOP] & LABEL && (y->at[0] | carry) & LABEL) ||
        !(is_product || (is_sum && (x->at[0] ^ y->at[0]) & HASH)))
        return 0;
    bit label = labels(walk, labels(walk, label_of(walk, x), label_of(walk, y)), carry);
    for (int i = 0; i <= is_product; i++)
        walk->cells[rule->to + i] = unknown_limb(walk, label);
    for (int i = 0; i < FLAGS; i++)
        if (rule->flags_written >> i & 1)
            walk->cells[FLAGS_CELL].at[BIT_OF[i]] =
                unknown(walk, i == Z ? labels(walk, label, zero) : label);
    return 1;
}

/* The byte that starts at bit `from`, moved to start at bit `to` of a limb that is `rest` elsewhere. */
static inline limb moved_byte(limb x, int from, int to, bit rest)
{
    limb z;
    for (int i = 0; i < LIMB_BITS; i++)
        z.at[i] = to <= i && i < to + 8 ? x.at[i - to + from] : rest;
    return z;
}

static inline void put(const struct rule *rule, limb *cell, limb x)
{
    for (int i = 0; i < 8 && IS_BYTE(rule); i++)
        cell->at[rule->to_bit + i] = x.at[i];
    if (!IS_BYTE(rule))
        *cell = x;
}

static inline void compute(struct walk *walk, const struct rule *rule, uint32_t pc)
{
    bit *sreg = walk->cells[FLAGS_CELL].at, flags[FLAGS] = {0};
    bit carry = rule->reads_carry ? seen(walk, sreg[BIT_OF[C]], pc) : 0, still_zero = ONE;
    bit minus = rule->kind == SUBTRACT || rule->kind == SUBTRACT_FROM_PAIR;
    limb x = fetch(walk, rule->x, pc), y = fetch(walk, rule->y, pc), z, *to = &walk->cells[rule->to];

    if (rule->chains_zero) /* Z then says whether all the limbs so far are zero. */
        still_zero = seen(walk, sreg[BIT_OF[Z]], pc);
    if (!CARRY_MEANS_BORROW && minus && rule->reads_carry)
        carry ^= ONE;
    if (IS_BYTE(rule)) { /* It is worked on in the top byte, above bits that pass a carry on. */
        int is_shift = rule->kind == SHIFT_RIGHT || rule->kind == SHIFT_SIGNED;
        x = moved_byte(x, 0, LIMB_BITS - 8, is_shift ? x.at[0] : rule->kind == ADD);
        y = moved_byte(y, 0, LIMB_BITS - 8, 0);
    } else if (scramble(walk, rule, &x, &y, carry, still_zero))
        return;

    switch (rule->kind) {
    case ADD:
    case SUBTRACT:
        z = add(walk, x, rule->x == rule->y && !minus && !IS_BYTE(rule) ? 0 : &y, carry, minus, flags);
        flags[C] ^= minus && !CARRY_MEANS_BORROW;
        break;
    case ADD_TO_PAIR:
    case SUBTRACT_FROM_PAIR:
        *to = add(walk, x, &y, 0, minus, flags);
        still_zero = is_zero(walk, to++);
        z = add(walk, fetch(walk, rule->x + 1, pc), &(limb){{0}}, flags[C], minus, flags);
        break;
    case AND:
    case OR:
        for (int i = 0; i < LIMB_BITS; i++)
            z.at[i] = majority(walk, x.at[i], y.at[i], rule->kind == OR);
        break;
    case COMPLEMENT:
    case XOR:
        for (int i = 0; i < LIMB_BITS; i++)
            z.at[i] = xor(walk, x.at[i], y.at[i]);
        break;
    case SHIFT_RIGHT:
    case SHIFT_SIGNED:
        for (int i = 0; i < TOP; i++)
            z.at[i] = x.at[i + 1];
        z.at[TOP] = rule->kind == SHIFT_SIGNED ? x.at[TOP] : carry;
        flags[C] = x.at[0];
        flags[V] = xor(walk, z.at[TOP], x.at[0]);
        break;
    case SWAP_HALVES:
        for (int i = 0; i < LIMB_BITS; i++)
            z.at[i] = x.at[i ^ LIMB_BITS / 2];
        break;
    case EXTEND_SIGN:
        z = moved_byte(x, 0, 0, x.at[7]);
        break;
    case GATHER: {
        bit label = 0;
        for (int i = 0; rule->gathered >> i; i++)
            if (rule->gathered >> i & 1)
                label = labels(walk, label, label_of_cells(walk, rule->x + i, 1, pc));
        z = unknown_limb(walk, label);
        break;
    }
    default: { /* PRODUCT */
        int by_zero = is_zero(walk, &x) == ONE || is_zero(walk, &y) == ONE;
        bit label = labels(walk, label_of(walk, &x), label_of(walk, &y));
        *to = by_zero ? (limb){{0}} : unknown_limb(walk, label);
        z = by_zero ? *to : unknown_limb(walk, label);
        still_zero = is_zero(walk, to++);
        flags[C] = by_zero ? 0 : unknown(walk, label);
    }
    }
    flags[N] = z.at[TOP];
    *to = z = IS_BYTE(rule) ? moved_byte(z, LIMB_BITS - 8, 0, 0) : z;
    flags[Z] = majority(walk, is_zero(walk, &z), still_zero, 0);
    if (rule->kind == AND || rule->kind == XOR || rule->kind == EXTEND_SIGN)
        flags[C] = flags[Z] ^ ONE; /* On a chip where these write C at all. */
    else if (rule->kind == COMPLEMENT)
        flags[C] = ONE;
    flags[S] = xor(walk, flags[N], flags[V]);
    for (int i = 0; i < FLAGS; i++)
        if (rule->flags_written >> i & 1)
            sreg[BIT_OF[i]] = flags[i];
}

/* The label of what steers the step, if it is a branch, or sets SP. */
static inline bit execute(struct walk *walk, const struct rule *rule, uint32_t pc, uint32_t address,
                          bit via)
{
    limb *cells = walk->cells, *to = &cells[rule->to], x, y;
    switch (rule->kind) {
    case COPY:
    case CONSTANT:
        for (int i = 0; i < rule->copies; i++)
            to[i] = fetch(walk, rule->x + i, pc);
        return 0;
    case READ_FLAGS: /* To save or restore the flags is not yet to read them. */
    case WRITE_FLAGS:
    case READ_SP:
        *to = cells[rule->x];
        return 0;
    case COPY_BIT:
        to->at[rule->to_bit] = seen(walk, cells[rule->x].at[rule->from_bit], pc);
        return 0;
    case POP:
    case LOAD: {
        int is_saved = rule->kind == POP && (cells[address].at[0] & ORIGIN) >> 2 < NEVER_STORED;
        *to = is_saved ? cells[address] : fetch(walk, address, pc);
        if (IS_BYTE(rule))
            *to = moved_byte(*to, rule->from_bit, 0, 0);
        return 0;
    }
    case LOAD_FLASH:
        *to = unknown_limb(walk, via);
        return 0;
    case PUSH:
        put(rule, &cells[address], cells[rule->x]);
        return 0;
    case STORE:
        put(rule, &cells[address], fetch(walk, rule->x, pc));
        return 0;
    case BRANCH_ON_BIT:
        return seen(walk, cells[rule->x].at[rule->from_bit], pc) & LABEL;
    case BRANCH_IF_EQUAL:
        x = fetch(walk, rule->x, pc), y = fetch(walk, rule->y, pc);
        for (int i = 0; i < LIMB_BITS; i++)
            x.at[i] = xor(walk, x.at[i], y.at[i]);
        return is_zero(walk, &x) & LABEL;
    case CALL:
        for (int i = 0; i < RETURN_CELLS; i++)
            cells[address + i] = unknown_limb(walk, 0);
        /* fall through */
    case JUMP:
    case WRITE_SP:
        x = fetch(walk, rule->x, pc), y = fetch(walk, rule->y, pc);
        return labels(walk, label_of(walk, &x), label_of(walk, &y));
    case RETURN:
        return label_of_cells(walk, address, RETURN_CELLS, pc);
    default:
        compute(walk, rule, pc);
        return 0;
    }
}

/* Sets each step's `path` and `place` to the labels of what its successor and its address depend
 * on. After a step, an interrupt may overwrite the stack up to the address `exposed`. */
void avrkit_follow(struct walk *shared, uint64_t steps, const uint16_t *pc, const uint16_t *address,
                   const uint16_t *exposed, const uint32_t *action, uint32_t *path, uint32_t *place)
{
    struct walk walk = *shared; /* A private copy, which stores to the cells cannot alias. */
    for (uint64_t step = 0; step < steps; step++) {
        const struct rule *rule = &walk.rules[action[step]];
        uint32_t at = address[step], kind = rule->kind;
        bit via = 0;
        if (rule->pointer_cells) {
            via = label_of_cells(&walk, rule->pointer, rule->pointer_cells, pc[step]);
            for (int i = 0; i < rule->pointer_cells * rule->moves_pointer; i++)
                walk.cells[rule->pointer + i] = unknown_limb(&walk, via);
        }
        bit steering = execute(&walk, rule, pc[step], at, via);
        path[step] = (kind == WRITE_SP ? 0 : steering) >> 2;
        place[step] = (kind == WRITE_SP ? steering : via) >> 2; /* SP addresses every later push. */

        if (!walk.follows_unset)
            continue;
        if ((kind == STORE || kind == PUSH || kind == CALL) && walk.stack_bottom <= at &&
            at < walk.lowest_stored)
            walk.lowest_stored = at;
        for (; walk.lowest_stored <= exposed[step]; walk.lowest_stored++) {
            limb *cell = &walk.cells[walk.lowest_stored];
            if ((cell->at[0] & LABEL) >> 2 != NEVER_STORED ||
                (LIMB_BITS > 8 && (cell->at[TOP] & LABEL) >> 2 != NEVER_STORED))
                *cell = unknown_limb(&walk, BELOW_SP << 2);
        }
    }
    *shared = walk;
}
