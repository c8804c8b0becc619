/* Trains a policy through libpolgrad, and prints its learning curve.
 *
 *     cc train.c $(pkg-config --cflags --libs polgrad) -o train
 *     ./train cartpole "algo=npg seed=3"
 */
#include <stdio.h>

#include <polgrad/polgrad.h>

static enum plg_status train(struct plg_trainer *trainer, struct plg_error *error)
{
    puts("update      score");
    for (int stage = 0; stage < 10; stage++) {
        double update, score;
        if (plg_trainer_run(trainer, "10 updates", error) != PLG_OK ||
            plg_trainer_metric(trainer, "update", &update, error) != PLG_OK ||
            plg_trainer_metric(trainer, "score", &score, error) != PLG_OK)
            return error->status;
        printf("%6.0f %10.6g\n", update, score);
    }
    return PLG_OK;
}

int main(int argc, char **argv)
{
    const char *task = argc > 1 ? argv[1] : "cartpole", *settings = argc > 2 ? argv[2] : NULL;
    struct plg_trainer *trainer = NULL;
    struct plg_error error;
    enum plg_status status = plg_trainer_alloc(task, NULL, settings, 0, &trainer, &error);
    if (status == PLG_OK)
        status = train(trainer, &error);
    if (status != PLG_OK)
        fprintf(stderr, "train: %s\n", error.message);
    plg_trainer_free(trainer);
    return status != PLG_OK;
}
