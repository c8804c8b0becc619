#include "probe/estimators.h"

#include <stdio.h>
#include <string.h>

enum estimator_part { REINFORCE, GPOMDP, REWARD_TO_GO, GAE, NO_GAMMA_T, NORMALIZE, NORMALISE };

static const char *const part_names[] = {"reinforce",  "gpomdp",    "reward-to-go", "gae",
                                         "no-gamma-t", "normalize", "normalise",    NULL};

static const double USUAL_LAMBDA = 0.9;

static const char *const *baseline_words(void)
{
    return plg_setting_find(plg_pg_settings, "baseline")->words;
}

static int find_word(const char *const *words, struct plg_suggestion *suggestion)
{
    for (int i = 0; words[i]; i++) {
        if (plg_name_equals(words[i], suggestion->typed))
            return i;
        plg_suggestion_offer(suggestion, words[i]);
    }
    return PLG_NO_WORD;
}

const char *plg_estimator_word(const char *name)
{
    const char *const *const lists[] = {part_names, baseline_words(), PLG_WORDS("epoch")};
    for (size_t i = 0; i < PLG_COUNT_OF(lists); i++) {
        const int word = find_word(lists[i], &(struct plg_suggestion){.typed = name});
        if (word != PLG_NO_WORD)
            return lists[i][word];
    }
    return NULL;
}

static enum plg_status read_lambda(const char *value, double *lambda, struct plg_error *error)
{
    *lambda = USUAL_LAMBDA;
    if (value)
        PLG_TRY(plg_number_parse(value, lambda, error));
    return *lambda >= 0 && *lambda <= 1
               ? PLG_OK
               : PLG_FAIL(error, PLG_INVALID, "the λ of gae is from 0 to 1, as in gae=0.9");
}

static enum plg_status read_baseline(struct plg_suggestion *part, struct plg_mixed *baseline,
                                     struct plg_error *error)
{
    struct plg_mixed found = {find_word(baseline_words(), part), 0};
    const char *end = plg_number_scan(part->typed, &found.number);
    if (found.word == PLG_NO_WORD && (!end || *end)) {
        if (part->best)
            return PLG_FAIL(error, PLG_INVALID, "no estimator has a part '%s'; did you mean %s?",
                            part->typed, part->best);
        return PLG_FAIL(error, PLG_INVALID,
                        "no estimator has a part '%s'; name one like gpomdp+linear, or see "
                        "`help variance`",
                        part->typed);
    }
    if (found.word == PLG_BASELINE_RUNNING)
        return PLG_FAIL(error, PLG_INVALID,
                        "the running baseline depends on the batch that it corrects, so it has no "
                        "variance for one trajectory; mean is its unbiased form");
    if (found.number > 1e12 || found.number < -1e12)
        return PLG_FAIL(error, PLG_INVALID, "a constant baseline is from -1e12 to 1e12");
    *baseline = found;
    return PLG_OK;
}

/* `said` has a bit for each kind of part so far. */
static enum plg_status read_part(char *text, const struct plg_defined_estimators *defined,
                                 struct plg_estimator *estimator, unsigned *said,
                                 struct plg_error *error)
{
    char *value = plg_name_starts_with(text, "gae=") ? strchr(text, '=') : NULL;
    if (value)
        *value++ = '\0';
    struct plg_suggestion suggestion = {.typed = text};
    const char *definition = defined ? defined->find(defined->context, &suggestion) : NULL;
    const int part = definition ? GPOMDP : find_word(part_names, &suggestion);
    const unsigned kind = part == PLG_NO_WORD ? 1 : part <= REWARD_TO_GO ? 2 : 1U << part;
    if (part == PLG_NO_WORD)
        PLG_TRY(read_baseline(&suggestion, &estimator->baseline_choice, error));
    if (part == GAE)
        PLG_TRY(read_lambda(value, &estimator->lambda, error));
    if (*said & kind)
        return PLG_FAIL(error, PLG_INVALID,
                        "in %s, '%s' clashes with an earlier part; put spaces between estimators",
                        estimator->name, text);
    /* GAE leans on a fit of V. */
    if (part == GAE && !(*said & 1))
        estimator->baseline_choice.word = PLG_BASELINE_LINEAR;
    *said |= kind;
    if (part == REINFORCE)
        estimator->credit = PLG_CREDIT_WHOLE_RETURN;
    if (definition) {
        estimator->credit = PLG_CREDIT_FORMULA;
        estimator->definition = definition;
    }
    estimator->gamma_t &= part != NO_GAMMA_T;
    estimator->normalize |= part >= NORMALIZE;
    return PLG_OK;
}

enum plg_status plg_estimator_parse(const char *name, const struct plg_defined_estimators *defined,
                                    struct plg_estimator *estimator, struct plg_error *error)
{
    *estimator = (struct plg_estimator){.credit = PLG_CREDIT_TO_GO, .lambda = 1, .gamma_t = true};
    char parts[sizeof estimator->name];
    if (strlen(name) >= sizeof parts)
        return PLG_FAIL(error, PLG_INVALID, "'%.20s…' is too long to name an estimator", name);
    memcpy(estimator->name, name, strlen(name) + 1);
    memcpy(parts, name, strlen(name) + 1);
    unsigned said = 0;
    for (char *part = parts, *next; part; part = next) {
        double number; /* whose exponent may have a + of its own */
        const char *after_number = plg_number_scan(part, &number);
        next = strchr(part + (after_number ? after_number - part : 0), '+');
        if (next)
            *next++ = '\0';
        PLG_TRY(read_part(part, defined, estimator, &said, error));
    }
    if (estimator->credit == PLG_CREDIT_WHOLE_RETURN &&
        (estimator->lambda < 1 || !estimator->gamma_t))
        return PLG_FAIL(error, PLG_INVALID, "gae and no-gamma-t go with gpomdp, not reinforce");
    if (estimator->definition &&
        (estimator->lambda < 1 || !estimator->gamma_t || estimator->normalize))
        return PLG_FAIL(error, PLG_INVALID,
                        "a formula is all of the weight, so it takes a baseline but no other part");
    return PLG_OK;
}

static struct plg_estimator named(struct plg_estimator estimator)
{
    const struct plg_mixed baseline = estimator.baseline_choice;
    struct plg_text name = {0};
    plg_text_add(&name, "%s",
                 estimator.definition                   ? estimator.name
                 : estimator.credit == PLG_CREDIT_TO_GO ? "gpomdp"
                                                        : "reinforce");
    if (baseline.word == PLG_NO_WORD)
        plg_text_add(&name, "+%g", baseline.number);
    else if (plg_is_own_critic(baseline))
        plg_text_add(&name, "+critic");
    else if (baseline.word != PLG_BASELINE_NONE)
        plg_text_add(&name, "+%s", baseline_words()[baseline.word]);
    if (estimator.lambda < 1)
        plg_text_add(&name, estimator.lambda == USUAL_LAMBDA ? "+gae" : "+gae=%g",
                     estimator.lambda);
    plg_text_add(&name, "%s%s%s", estimator.gamma_t ? "" : "+no-gamma-t",
                 estimator.normalize ? "+normalize" : "", estimator.bootstrap ? "+bootstrap" : "");
    snprintf(estimator.name, sizeof estimator.name, "%s", plg_text_string(&name));
    plg_text_free(&name);
    return estimator;
}

struct plg_estimator plg_own_estimator(const struct plg_setup *setup)
{
    return named(setup->estimator);
}

bool plg_estimators_agree(const struct plg_estimator *a, const struct plg_estimator *b)
{
    return a->credit == b->credit && a->baseline_choice.word == b->baseline_choice.word &&
           a->baseline_choice.number == b->baseline_choice.number && a->lambda == b->lambda &&
           a->gamma_t == b->gamma_t && a->normalize == b->normalize &&
           a->bootstrap == b->bootstrap &&
           (!a->definition || strcmp(a->definition, b->definition) == 0);
}

static struct plg_estimator gpomdp(int baseline, double lambda, bool gamma_t)
{
    return named((struct plg_estimator){.credit = PLG_CREDIT_TO_GO,
                                        .baseline_choice = {baseline, 0},
                                        .lambda = lambda,
                                        .gamma_t = gamma_t});
}

size_t plg_usual_estimators(const struct plg_setup *setup, struct plg_estimator *estimators)
{
    const bool several_steps = setup->params.H > 1;
    size_t count = 0;
    estimators[count++] = named(
        (struct plg_estimator){.credit = PLG_CREDIT_WHOLE_RETURN, .lambda = 1, .gamma_t = true});
    estimators[count++] = gpomdp(PLG_BASELINE_NONE, 1, true);
    estimators[count++] = gpomdp(PLG_BASELINE_MEAN, 1, true);
    estimators[count++] = gpomdp(PLG_BASELINE_LINEAR, 1, true);
    if (!setup->env->states)
        estimators[count++] = gpomdp(PLG_BASELINE_VALUE, 1, true);
    if (setup->has_model)
        estimators[count++] = gpomdp(PLG_BASELINE_EXACT, 1, true);
    if (several_steps)
        estimators[count++] = gpomdp(PLG_BASELINE_LINEAR, USUAL_LAMBDA, true);
    if (several_steps && setup->params.gamma < 1)
        estimators[count++] = gpomdp(PLG_BASELINE_LINEAR, 1, false);

    estimators[count] = plg_own_estimator(setup);
    bool add_own = setup->sampled && setup->params.baseline.word != PLG_BASELINE_RUNNING;
    for (size_t i = 0; i < count; i++)
        add_own &= !plg_estimators_agree(&estimators[i], &estimators[count]);
    return count + add_own;
}
