/* Sparse codes: the minimum of |x - code @ words|^2 / 2 + penalty * |code|_1, by an active set. */
#pragma once
#include <math.h>
#include <string.h>
#include "plane.h"

enum { MOST_ACTIVE = 32, MOST_WORDS = 4096 };

typedef struct {
    int count, words[MOST_ACTIVE];
    double signs[MOST_ACTIVE], values[MOST_ACTIVE];
    double factor[MOST_ACTIVE][MOST_ACTIVE]; /* Cholesky's, of the active words' products */
} active_t;

/* Fills `left` with each word's product with the residual, and returns the largest one's index. */
WIDE_VECTORS static int most_wanted(
    const float *products, const float *gram, int count, const active_t *set, float *restrict left)
{
    memcpy(left, products, count * sizeof *left);
    for (int each = 0; each < set->count; each += 2) {
        int other = smaller(each + 1, set->count - 1);
        const float *first = gram + set->words[each] * count, *second = gram + set->words[other] * count;
        float of_first = set->values[each], of_second = other > each ? set->values[other] : 0;
        for (int word = 0; word < count; word++)
            left[word] -= of_first * first[word] + of_second * second[word];
    }
    /* Sizes order as their bits do. With the index in the last bits, the search vectorizes. */
    int32_t best = 0;
    for (int word = 0; word < count; word++) {
        int32_t bits;
        memcpy(&bits, left + word, sizeof bits);
        best = larger(best, (bits & (INT32_MAX - (MOST_WORDS - 1))) | word);
    }
    return best & (MOST_WORDS - 1);
}

/* The factor's diagonal is kept as reciprocals. A small ridge keeps repeated words solvable. */
static void factor_from(int first, active_t *set, const float *gram, int count)
{
    for (int i = first; i < set->count; i++)
        for (int j = 0; j <= i; j++) {
            double sum = gram[set->words[i] * count + set->words[j]];
            for (int k = 0; k < j; k++)
                sum -= set->factor[i][k] * set->factor[j][k];
            set->factor[i][j] = j < i ? sum * set->factor[j][j] : 1 / sqrt(fabs(sum) + 1e-6);
        }
}

/* Moves towards the best values for these signs. Returns the one that reached zero first, or -1. */
static int advance(active_t *set, const float *products, double penalty)
{
    double goal[MOST_ACTIVE], way = 1;
    int blocking = -1;
    for (int i = 0; i < set->count; i++) {
        double sum = products[set->words[i]] - penalty * set->signs[i];
        for (int k = 0; k < i; k++)
            sum -= set->factor[i][k] * goal[k];
        goal[i] = sum * set->factor[i][i];
    }
    for (int i = set->count - 1; i >= 0; i--) {
        for (int k = i + 1; k < set->count; k++)
            goal[i] -= set->factor[k][i] * goal[k];
        goal[i] *= set->factor[i][i];
        if (goal[i] * set->signs[i] < 0 && set->values[i] / (set->values[i] - goal[i]) < way)
            way = set->values[i] / (set->values[i] - goal[i]), blocking = i;
    }
    for (int i = 0; i < set->count; i++)
        set->values[i] += way * (goal[i] - set->values[i]);
    return blocking;
}

/* `products` are those of x with each word. `words` and `values` have MOST_ACTIVE places. */
static void lasso(
    const float *products, const float *gram, int count, float penalty, int *words, float *values)
{
    active_t set;
    float left[MOST_WORDS];
    set.count = 0;
    for (int round = 0; round < 4 * MOST_ACTIVE && set.count < MOST_ACTIVE; round++) {
        int word = most_wanted(products, gram, count, &set, left), last = set.count, dropped;
        if (!(fabsf(left[word]) > 1.001f * penalty))
            break;
        set.words[last] = word, set.signs[last] = left[word] > 0 ? 1 : -1, set.values[last] = 0;
        set.count++;
        factor_from(last, &set, gram, count);
        while ((dropped = advance(&set, products, penalty)) >= 0) {
            last = --set.count;
            set.words[dropped] = set.words[last];
            set.signs[dropped] = set.signs[last], set.values[dropped] = set.values[last];
            factor_from(dropped, &set, gram, count);
        }
    }
    for (int i = 0; i < set.count; i++)
        words[i] = set.words[i], values[i] = set.values[i];
}
