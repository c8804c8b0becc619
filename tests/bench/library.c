/* For interfaces.py: the processor time that the C library takes to train on the cart-pole.
 * Usage: bench-library SETTINGS CALLS AMOUNT [look]. With `look`, each call is followed by reading
 * the score and θ. */
#include <polgrad/polgrad.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static enum plg_status call(struct plg_trainer *trainer, const char *amount, bool looks,
                            struct plg_error *error)
{
    double score;
    const double *theta;
    size_t count;
    enum plg_status status = plg_trainer_run(trainer, amount, error);
    if (status == PLG_OK && looks)
        status = plg_trainer_metric(trainer, "score", &score, error);
    return status == PLG_OK && looks ? plg_trainer_theta(trainer, &theta, &count, error) : status;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;
    struct plg_trainer *trainer = NULL;
    struct plg_error error;
    enum plg_status status = plg_trainer_alloc("cartpole", NULL, argv[1], 1, &trainer, &error);
    const clock_t started = clock();
    for (long calls = strtol(argv[2], NULL, 10); calls > 0 && status == PLG_OK; calls--)
        status = call(trainer, argv[3], argc > 4, &error);
    if (status == PLG_OK)
        printf("%g\n", (double)(clock() - started) / CLOCKS_PER_SEC);
    else
        fprintf(stderr, "%s\n", error.message);
    plg_trainer_free(trainer);
    return status == PLG_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
