/* Simulated annealing over the registers of straight-line code, to make its copies cheaper.
 *
 * It works on the table of timetable.py. Its one move makes two registers change places, from one
 * *cut* to the next: a cut is a moment at which neither holds a value that must stay where it is.
 * (Graph colouring calls such a stretch a Kempe chain.) So every table on the way is a correct
 * assignment, and the best is never slower than the first. All arithmetic is on integers and the
 * random numbers are our own, so the result is the same on every machine.
 */
#include <stdint.h>
#include <string.h>

typedef uint64_t times; /* A bit for each of a page's times. */

enum { REGISTERS = 32, FIRST_UPPER = 16, PAGE_TIMES = 64 };
enum layer { CONTINUES, SUMMED, PINNED, UPPER, LOW, HIGH, SINGLE, BORN, LAYERS };

#define ALWAYS (~(times)0)
#define EVEN_TIMES (ALWAYS / 3)
/* At first, a move that loses a cycle is taken this often in 10,000 tries. That falls to 0. */
#define HEAT 600
#define SEED 7 /* Seeds differ by a few cycles. This one was chosen for p192_rsr_mul. */

typedef struct { times of[REGISTERS][LAYERS]; } page;

/* Registers a and b change places on the pages `first` to `last`, the outer two only in part. */
typedef struct { int a, b, first, last; times from, until; } move;

static uint32_t below(uint64_t *random, uint32_t limit)
{
    *random = *random * 6364136223846793005u + 1442695040888963407u; /* Knuth's MMIX generator. */
    return (*random >> 32) * limit >> 32;
}

static int count(times set)
{
    int n = 0;
    for (; set; set &= set - 1)
        n++;
    return n;
}

/* The copies that have a bit both where they read and where they write. */
static times whole(times marks)
{
    return marks & marks >> 1 & EVEN_TIMES;
}

/* When the pair of register r holds both bytes of a copy, in the order that `movw` needs. */
static times aligned_in(const page *p, int r)
{
    return p->of[r & ~1][LOW] & p->of[r | 1][HIGH];
}

static int holder(const page *p, int layer, int t)
{
    int r = 0;
    while (!(p->of[r][layer] >> t & 1))
        r++;
    return r;
}

/* The times after which a and b may start or stop changing places. */
static times cuts(const page *p, int a, int b)
{
    const times *x = p->of[a], *y = p->of[b];
    return ~(x[CONTINUES] | y[CONTINUES]) | (x[SUMMED] & y[SUMMED]);
}

/* The shortest move that includes time t of page i. The last page ends with a cut. */
static move around(const page *pages, int a, int b, int i, int t)
{
    move m = {a, b, i, i};
    times later = ALWAYS << t, found = cuts(&pages[i], a, b) & later;
    while (!found)
        found = cuts(&pages[++m.last], a, b);
    m.until = found ^ (found - 1);
    found = cuts(&pages[i], a, b) & ~later;
    while (!found && m.first)
        found = cuts(&pages[--m.first], a, b);
    m.from = found ? ALWAYS << 1 << (PAGE_TIMES - 1 - __builtin_clzll(found)) : ALWAYS;
    return m;
}

static times during(const move *m, int i)
{
    return (i == m->first ? m->from : ALWAYS) & (i == m->last ? m->until : ALWAYS);
}

static int is_allowed(const page *pages, const move *m)
{
    for (int i = m->first; i <= m->last; i++) {
        const times *x = pages[i].of[m->a], *y = pages[i].of[m->b];
        times upper = (m->b < FIRST_UPPER ? x[UPPER] : 0) | (m->a < FIRST_UPPER ? y[UPPER] : 0);
        if (during(m, i) & (x[PINNED] | y[PINNED] | upper))
            return 0;
    }
    return 1;
}

/* When a copy's two bytes would be aligned after the move, given when they are before it. */
static times aligned_after(const page *p, const move *m, times when, times aligned)
{
    int a = m->a, b = m->b, are_mates = (a ^ 1) == b;
    const times *x = p->of[a], *y = p->of[b];
    const times *beside_a = are_mates ? x : p->of[a ^ 1], *beside_b = are_mates ? y : p->of[b ^ 1];
    times lost = x[LOW] | x[HIGH] | y[LOW] | y[HIGH];
    times won = (y[LOW + a % 2] & beside_a[HIGH - a % 2]) | (x[LOW + b % 2] & beside_b[HIGH - b % 2]);
    return (aligned & ~(when & lost)) | (when & won);
}

/* The cycles that a move saves: one for each `movw`, and for each `mov` of a register to itself. */
static int gain_of(const page *pages, const times *aligned, const move *m)
{
    int gain = 0;
    for (int i = m->first; i <= m->last; i++) {
        times when = during(m, i), after = aligned_after(&pages[i], m, when, aligned[i]);
        gain += count(whole(after) & ~whole(aligned[i])) - count(whole(aligned[i]) & ~whole(after));
        times x = pages[i].of[m->a][SINGLE], y = pages[i].of[m->b][SINGLE], differ = (x ^ y) & when;
        if (differ)
            gain += count(whole(x ^ differ) | whole(y ^ differ)) - count(whole(x) | whole(y));
    }
    return gain;
}

static void make(page *pages, times *aligned, const move *m)
{
    for (int i = m->first; i <= m->last; i++) {
        times when = during(m, i), *x = pages[i].of[m->a], *y = pages[i].of[m->b];
        aligned[i] = aligned_after(&pages[i], m, when, aligned[i]);
        for (int layer = 0; layer < LAYERS; layer++) {
            times differ = (x[layer] ^ y[layer]) & when;
            x[layer] ^= differ, y[layer] ^= differ;
        }
    }
}

/* Leaves the best table found in `best`. `pages` is a copy of it to work on. Only the registers
 * whose bits are set in `usable` take part. */
void avrkit_anneal(page *best, page *pages, int n_pages, uint32_t usable, int trials)
{
    times copies[n_pages], aligned[n_pages];
    for (int i = 0; i < n_pages; i++) {
        copies[i] = aligned[i] = 0;
        for (int r = 0; r < REGISTERS; r++)
            copies[i] |= pages[i].of[r][LOW], aligned[i] |= aligned_in(&pages[i], r);
    }
    uint64_t random = SEED;
    for (int left = trials, saved = 0, most = 0; left; left--) {
        int a = below(&random, REGISTERS), b = below(&random, REGISTERS), kind = below(&random, 8);
        int i = below(&random, n_pages), t = below(&random, PAGE_TIMES);
        if (kind) { /* Most moves take a byte of a copy that is not aligned, or its neighbour. */
            times split = copies[i] & ~aligned[i];
            if (!split)
                continue;
            t = __builtin_ctzll(split >> t ? split >> t << t : split);
            int byte = a % 2, is_aimed = kind < 3; /* Some put it beside the other byte. */
            a = holder(&pages[i], LOW + byte, t) ^ (!is_aimed && kind % 2);
            if (is_aimed)
                b = holder(&pages[i], HIGH - byte, t) ^ 1;
        }
        if (a == b || !(usable >> a & usable >> b & 1))
            continue;
        move m = around(pages, a, b, i, t);
        if (!is_allowed(pages, &m))
            continue;
        int gain = gain_of(pages, aligned, &m), forgiven = 0;
        while (gain + forgiven < 0 && below(&random, 10000) < (int64_t)HEAT * left / trials)
            forgiven++;
        if (gain + forgiven < 0)
            continue;
        make(pages, aligned, &m);
        if ((saved += gain) > most)
            most = saved, memcpy(best, pages, n_pages * sizeof *pages);
    }
}
