#include <string.h>
#include <strings.h>

#include "shell/support.h"
#include "shell/terms.h"

SHELL_SUITE(terms);

Test(terms, are_in_order_and_each_name_leads_to_its_own_row)
{
    for (const struct plg_glossary_term *term = plg_terms; term->name; term++) {
        cr_expect(term == plg_terms || strcasecmp(term[-1].name, term->name) < 0, "%s", term->name);
        cr_expect(says(succeed("help \"%s\"", term->name), term->meaning), "%s", term->name);
        char name[64];
        int length;
        for (const char *rest = term->other_names; sscanf(rest, "%63s%n", name, &length) == 1;
             rest += length)
            cr_expect_eq(plg_term_find(name), term, "%s is taken", name);
    }
}

Test(terms, go_by_the_words_of_a_textbook)
{
    static const char *const asked[][2] = {{"gpomdp", "Baxter"},
                                           {"reward to go", "discounted sum"},
                                           {"reward_to_go", "discounted sum"},
                                           {"fisher", "ψψᵀ"},
                                           {"Natural Gradient", "F⁻¹∇J"},
                                           {"trust regions", "TRPO"},
                                           {"\"importance weights\"", "g_w"},
                                           {"trajectories", "One try"},
                                           {"advantages", "Q(s, a)"},
                                           {"gae", "TD errors"}};
    for (size_t i = 0; i < PLG_COUNT_OF(asked); i++)
        cr_expect(says(succeed("help %s", asked[i][0]), asked[i][1]), "%s", asked[i][0]);
    fail_with("did you mean advantage", "help advantge");
}

Test(terms, share_a_word_with_settings_commands_metrics_and_algorithms)
{
    static const char *const shared[][2] = {{"baseline", "baseline: none"},
                                            {"variance", "Example: "},
                                            {"score", "score: a metric"},
                                            {"reinforce", "algo reinforce"}};
    for (size_t i = 0; i < PLG_COUNT_OF(shared); i++) {
        const json_t *reply = succeed("help %s", shared[i][0]);
        cr_expect(says(reply, ": a term") && says(reply, shared[i][1]), "%s", shared[i][0]);
    }
}

Test(terms, are_completed)
{
    struct plg_completions completions = {0};
    plg_shell_complete(session_shell(), "help reward-", &completions);
    cr_assert_eq(completions.count, 1);
    cr_expect_str_eq(completions.words[0], "reward-to-go");
    plg_completions_free(&completions);
}
