/* What a witness sees of reuse-npg: the update's new trajectories, with the weights that they had
 * in the first round's u. */
#include "pg/reuse/window.h"

/* Copies from a trajectory's places in the window to its samples in the block. */
static void scatter(const struct plg_window_weights *from, size_t place, double scale,
                    const struct plg_block *block, uint32_t trajectory, struct plg_weights *to)
{
    for (uint32_t i = trajectory; i != block->nowhere; i = block->next[i], place++) {
        to->value[i] = from->value[place];
        to->advantage[i] = from->advantage[place] - from->mean;
        to->c[i] = (float)scale * from->share[place] * to->advantage[i];
    }
}

enum plg_status plg_window_show(struct plg_pg *pg, const struct plg_reuse_window *window,
                                const struct plg_window_weights *weights,
                                const struct plg_work *work, struct plg_error *error)
{
    struct plg_witness *witness = pg->scratch->witness;
    const struct plg_batch *batch = &pg->batch;
    const struct plg_recent *recent = &window->recent;
    const struct plg_batch_request request = {
        .policy = &batch->policy, .estimator = batch->estimator, .key = batch->key};
    /* So scaled, u is the mean of the window's g. The new trajectories are the window's last. */
    const double scale = weights->scale * (double)recent->trajectories;
    size_t j = recent->trajectories - (size_t)batch->tally.trajectories;
    witness->window = recent->trajectories;
    for (size_t k = 0; k < (size_t)batch->tally.blocks; k++) {
        struct plg_sampler_worker *kept = &batch->sampler.kept[k];
        kept->weighed_by = NULL;
        for (uint32_t own = 0; own < kept->block->trajectories; own++)
            scatter(weights, recent->first[j++], scale, kept->block, own, &kept->weights);
        PLG_TRY(witness->see(witness, &request, kept->block, &kept->weights, work, error));
    }
    witness->close(witness, &request, &batch->tally);
    return PLG_OK;
}
