/* The samplers that the paper's analysis assumes (its appendix C.2, after Agarwal, Kakade, Lee and
 * Mahajan): one new rollout for each draw of (s, a) from ν. An episode ends at H at the latest. */
#ifndef PLG_ROLLOUT_FRESH_H
#define PLG_ROLLOUT_FRESH_H

#include "rollout/batch.h"

enum plg_fresh_value {
    PLG_FRESH_NOTHING,  /* Procedure 2 */
    PLG_FRESH_Q,        /* an unbiased Q̂ in visits->to_go */
    PLG_FRESH_ADVANTAGE /* an unbiased Â in visits->advantage: Procedure 1 */
};

struct plg_fresh_request {
    const struct plg_frozen *policy;
    double gamma, entropy;
    enum plg_fresh_value value;
    struct plg_key key;
};

/* Fills the visits to their capacity. A draw that falls after its episode's end has weight 0. */
enum plg_status plg_sample_fresh(struct plg_sampler *sampler,
                                 const struct plg_fresh_request *request,
                                 const struct plg_work *work, struct plg_visits *visits,
                                 struct plg_tally *tally, struct plg_error *error);

#endif
