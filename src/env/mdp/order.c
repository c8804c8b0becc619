#include "env/mdp/order.h"

#include <assert.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/vector.h"
#include "env/mdp/mdp.h"

/* A piece of up to this many states is not worth cutting. */
enum { SMALL_PIECE = 8 };
static const uint32_t NONE = UINT32_MAX;
/* Elimination may cost this much for each state and each transition. It alone finds small values
 * accurately, so it may also cost what a square grid's does, which is for each state times √states.
 * And it may cost what GMRES would, for each state and each step that a walk must be followed. */
static const double COST_PER_STATE = 1e4, COST_PER_TRANSITION = 50, COST_OF_GRID = 30,
                    COST_PER_STEP = 150;
static const double MAX_ENTRIES = 1.2e8;

/* Connected states with no rank yet, from order[begin] up to order[end], breadth first. */
struct piece {
    uint32_t begin, end, parent;
};

struct dissection {
    struct plg_mdp *mdp;
    uint32_t *first, *neighbours; /* undirected, without the moves that end an episode */
    uint32_t *rank, *front_of;    /* by state, and by rank */
    uint32_t *seen, search;       /* the last search that met each state, and the present one */
    uint32_t *queue, *level_ends;
    size_t levels;
    struct piece *pieces;
    size_t pending;
    struct plg_mdp_fronts made;
    size_t borders;
};

static bool joins(const struct plg_mdp *mdp, uint32_t s, uint32_t next)
{
    return next != s && !mdp->terminal[next];
}

/* With `fill` false it counts each state's neighbours; with it true it counts back down. */
static void visit_edges(const struct dissection *d, bool fill)
{
    const struct plg_mdp *mdp = d->mdp;
    for (uint32_t s = 0; s < mdp->states; s++)
        for (size_t k = mdp->first[s * mdp->actions]; k < mdp->first[(s + 1) * mdp->actions]; k++) {
            const uint32_t next = mdp->next[k];
            if (!joins(mdp, s, next))
                continue;
            if (fill) {
                d->neighbours[--d->first[s]] = next;
                d->neighbours[--d->first[next]] = s;
            } else {
                d->first[s]++;
                d->first[next]++;
            }
        }
}

static void find_neighbours(struct dissection *d)
{
    const size_t states = d->mdp->states;
    visit_edges(d, false);
    for (size_t s = 0; s < states; s++)
        d->first[s + 1] += d->first[s];
    visit_edges(d, true);
    uint32_t count = 0;
    for (size_t s = 0; s < states; s++) {
        size_t k = d->first[s];
        d->first[s] = count;
        for (d->search++; k < d->first[s + 1]; k++) {
            const uint32_t other = d->neighbours[count] = d->neighbours[k];
            count += d->seen[other] != d->search;
            d->seen[other] = d->search;
        }
    }
    d->first[states] = count;
}

/* Lists the root's piece breadth first, and returns its size. Its border is marked as seen too. */
static uint32_t search(struct dissection *d, uint32_t root, uint32_t *queue)
{
    const uint32_t mark = d->seen[root] = ++d->search;
    uint32_t count = 0;
    queue[count++] = root;
    d->levels = 0;
    for (size_t i = 0; i < count;)
        for (const size_t end = d->level_ends[d->levels++] = count; i < end; i++)
            for (size_t k = d->first[queue[i]]; k < d->first[queue[i] + 1]; k++) {
                const uint32_t other = d->neighbours[k];
                if (d->seen[other] == mark)
                    continue;
                d->seen[other] = mark;
                if (d->rank[other] == NONE)
                    queue[count++] = other;
            }
    return count;
}

/* Puts the pieces that the first `count` states of the queue fall into at order[begin] onwards. */
static void add_pieces(struct dissection *d, size_t count, uint32_t begin, uint32_t parent)
{
    const uint32_t before = d->search;
    for (size_t i = 0; i < count; i++)
        if (d->rank[d->queue[i]] == NONE && d->seen[d->queue[i]] <= before) {
            const uint32_t end = begin + search(d, d->queue[i], d->mdp->order + begin);
            d->pieces[d->pending++] = (struct piece){begin, end, parent};
            begin = end;
        }
}

/* Each of these three gives a cut the ranks just below `end`, and returns its size. */
static uint32_t rank_states(const struct dissection *d, const uint32_t *states, uint32_t count,
                            uint32_t end)
{
    for (uint32_t i = 0, rank = end - count; i < count; i++, rank++) {
        d->rank[d->mdp->order[rank] = states[i]] = rank;
        d->front_of[rank] = (uint32_t)d->made.count;
    }
    return count;
}

static size_t degree(const struct dissection *d, uint32_t s)
{
    return d->first[s + 1] - d->first[s];
}

/* A state that many lead to, such as the start of a map with cliffs, would put all of those in one
 * level. There may be none. */
static uint32_t rank_hubs(const struct dissection *d, uint32_t size, uint32_t end)
{
    assert(size > SMALL_PIECE);
    size_t usual = 0, hubs = size;
    for (size_t i = 0; i < size; i++)
        usual += degree(d, d->queue[i]);
    for (usual = usual / size + 1; hubs * hubs > size;) {
        usual *= 2;
        hubs = 0;
        for (size_t i = 0; i < size; i++)
            hubs += degree(d, d->queue[i]) > usual;
    }
    for (uint32_t i = 0, rank = end; i < size; i++)
        if (degree(d, d->queue[i]) > usual)
            rank -= rank_states(d, d->queue + i, 1, rank);
    return (uint32_t)hubs;
}

/* Of the levels that leave at most two thirds on either side, the least for what it cuts off. */
static uint32_t rank_level(const struct dissection *d, uint32_t size, uint32_t end)
{
    uint32_t from = 0, count = size;
    double least = INFINITY;
    for (size_t level = 1; level < d->levels; level++) {
        const uint32_t before = d->level_ends[level - 1], after = size - d->level_ends[level];
        const uint32_t width = size - before - after;
        const double share = width / ((before + 1.0) * (after + 1.0));
        if (3 * plg_max(before, after) <= 2 * (size_t)size && share < least) {
            least = share;
            from = before;
            count = width;
        }
    }
    return rank_states(d, d->queue + from, count, end);
}

/* The border is what the last search saw of the parent's front. */
static bool add_border(struct dissection *d, struct plg_mdp_front *front)
{
    const struct plg_mdp_front *parent = &d->made.fronts[front->parent];
    for (uint32_t i = 0; i < parent->pivots + parent->borders; i++) {
        const uint32_t rank = i < parent->pivots
                                  ? parent->first + i
                                  : d->made.borders[parent->first_border + i - parent->pivots].rank;
        if (d->seen[d->mdp->order[rank]] != d->search)
            continue;
        if (!PLG_RESERVE(d->made.borders, d->borders))
            return false;
        d->made.borders[d->borders++] = (struct plg_mdp_border){rank, i};
        front->borders++;
    }
    front->first_spare = parent->first_spare + parent->borders * parent->borders;
    return true;
}

static void count_in(struct plg_mdp_fronts *made, struct plg_mdp_front front)
{
    const size_t p = front.pivots, b = front.borders;
    made->fronts[made->count++] = front;
    made->entries += p * (p + 2 * b);
    made->spares = plg_max(made->spares, front.first_spare + b * b);
    made->widest = plg_max(made->widest, p + b);
    made->cost += (double)p * ((double)(p * p) / 3 + (double)(p * b + b * b));
}

bool plg_elimination_pays(const struct plg_mdp *mdp, const struct plg_mdp_fronts *fronts,
                          double gamma)
{
    const double states = (double)mdp->states, breadth = (double)mdp->breadth;
    /* A walk is followed until it has crossed the model at random, or the discount has ended it. */
    const double steps = 1 / fmax(5 / (breadth * breadth), 1 - gamma);
    return fronts->count > 0 && (double)(fronts->entries + fronts->spares) <= MAX_ENTRIES &&
           fronts->cost <=
               (COST_PER_STATE + COST_OF_GRID * sqrt(states) + COST_PER_STEP * steps) * states +
                   COST_PER_TRANSITION * (double)mdp->transitions;
}

/* Leaves `order` with each part together, even if it gives up. Fails only for want of memory. */
static bool dissect(struct dissection *d)
{
    struct plg_mdp *mdp = d->mdp;
    for (uint32_t s = 0; s < mdp->states; s++) {
        d->rank[s] = NONE;
        d->queue[s] = s;
    }
    add_pieces(d, mdp->states, 0, NONE);
    for (uint32_t part = 0; part < d->pending; part++)
        for (size_t i = d->pieces[part].begin; i < d->pieces[part].end; i++)
            mdp->part[mdp->order[i]] = part;
    while (d->pending > 0) {
        const struct piece piece = d->pieces[--d->pending];
        /* The first search ended at a far end of the piece, where this one starts. */
        const uint32_t size = search(d, mdp->order[piece.end - 1], d->queue);
        mdp->breadth = plg_max(mdp->breadth, d->levels);
        struct plg_mdp_front front = {.first_border = (uint32_t)d->borders,
                                      .parent = piece.parent,
                                      .first_entry = (uint32_t)d->made.entries};
        if (piece.parent != NONE && !add_border(d, &front))
            return false;
        if (size <= SMALL_PIECE)
            front.pivots = rank_states(d, d->queue, size, piece.end);
        else if (piece.parent != NONE || !(front.pivots = rank_hubs(d, size, piece.end)))
            front.pivots = rank_level(d, size, piece.end);
        front.first = piece.end - front.pivots;
        add_pieces(d, size, piece.begin, (uint32_t)d->made.count);
        count_in(&d->made, front);
        if (!plg_elimination_pays(mdp, &d->made, 1))
            d->made.count = d->pending = 0;
    }
    return true;
}

static uint32_t place_in(const struct plg_mdp_fronts *made, const struct plg_mdp_front *front,
                         uint32_t rank)
{
    if (rank < front->first + front->pivots)
        return rank - front->first;
    const struct plg_mdp_border *border = made->borders + front->first_border;
    uint32_t low = 0;
    for (uint32_t count = front->borders; count > 1; count -= count / 2)
        low += (rank >= border[low + count / 2].rank) * (count / 2);
    return front->pivots + low;
}

static uint32_t entry_of(const struct dissection *d, uint32_t from, uint32_t to)
{
    const struct plg_mdp_front *front = &d->made.fronts[d->front_of[plg_min(from, to)]];
    const uint32_t row = place_in(&d->made, front, from), column = place_in(&d->made, front, to);
    const uint32_t p = front->pivots;
    return front->first_entry + row * p + (uint32_t)plg_min(row, p) * front->borders + column;
}

/* Gives the model a copy of the fronts, in no more memory than they fill. */
static void keep_fronts(const struct dissection *d, struct plg_arena *arena)
{
    struct plg_mdp *mdp = d->mdp;
    struct plg_mdp_fronts kept = d->made;
    kept.fronts = PLG_NEW(arena, struct plg_mdp_front, kept.count);
    kept.borders = PLG_NEW(arena, struct plg_mdp_border, d->borders);
    kept.entry = PLG_NEW(arena, uint32_t, mdp->transitions);
    if (arena->failed)
        return;
    memcpy(kept.fronts, d->made.fronts, kept.count * sizeof *kept.fronts);
    if (d->borders)
        memcpy(kept.borders, d->made.borders, d->borders * sizeof *kept.borders);
    for (size_t s = 0; s < mdp->states; s++)
        for (size_t k = mdp->first[s * mdp->actions]; k < mdp->first[(s + 1) * mdp->actions]; k++)
            if (!mdp->terminal[mdp->next[k]])
                kept.entry[k] = entry_of(d, d->rank[s], d->rank[mdp->next[k]]);
    mdp->fronts = kept;
}

enum plg_status plg_mdp_order(struct plg_mdp *mdp, struct plg_arena *arena, struct plg_error *error)
{
    const size_t states = mdp->states;
    mdp->order = PLG_NEW(arena, uint32_t, states);
    mdp->part = PLG_NEW(arena, uint32_t, states);
    PLG_TRY(plg_arena_check(arena, "the model", error));
    struct plg_arena scratch = {0};
    struct dissection d = {.mdp = mdp,
                           .first = PLG_NEW(&scratch, uint32_t, states + 1),
                           .neighbours = PLG_NEW(&scratch, uint32_t, 2 * mdp->transitions),
                           .rank = PLG_NEW(&scratch, uint32_t, states),
                           .front_of = PLG_NEW(&scratch, uint32_t, states),
                           .seen = PLG_NEW(&scratch, uint32_t, states),
                           .queue = PLG_NEW(&scratch, uint32_t, states),
                           .level_ends = PLG_NEW(&scratch, uint32_t, states),
                           .pieces = PLG_NEW(&scratch, struct piece, states),
                           .made.fronts = PLG_NEW(&scratch, struct plg_mdp_front, states)};
    enum plg_status status = plg_arena_check(&scratch, "the model", error);
    if (status == PLG_OK) {
        find_neighbours(&d);
        status = dissect(&d) ? PLG_OK : PLG_NO_MEMORY(error);
    }
    if (status == PLG_OK && d.made.count > 0) {
        keep_fronts(&d, arena);
        status = plg_arena_check(arena, "the model", error);
    }
    free(d.made.borders);
    plg_arena_free(&scratch);
    return status;
}
