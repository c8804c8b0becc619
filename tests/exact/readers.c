#include "env/lqr/lqr.h"
#include "exact/fixture.h"

#define HEAD "discount: 0.9\nvalues: reward\nstates: a b c\nactions: x y\n"

struct refusal {
    const char *text, *message;
};

static void expect_refusals(const struct plg_task_type *type, const char *path, const char *options,
                            const struct refusal *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct fixture f;
        cr_assert_neq(try_task(type, path, cases[i].text, options, &f), PLG_OK, "%s",
                      cases[i].text);
        cr_expect_not_null(strstr(fault.message, cases[i].message), "'%s' lacks '%s'",
                           fault.message, cases[i].message);
    }
}

Test(cassandra, a_wrong_file_gets_its_line_and_cause)
{
    const struct refusal cases[] = {
        {"", "f:1: expected 'states:', but the file ends"},
        {"discount: 1.5", "f:1: expected a discount from 0 to 1, not '1.5'"},
        {"discount: 0,9", "a point in decimals"},
        {"states: 2\nactions: 2\ndiscont: 0.9", "f:3: expected discount, values,"},
        {HEAD "T: * identity\nR: x : a : a : 0 3", "f:6: expected * (there are no observations)"},
        {"states: a b\n a\n\nactions: 1", "f:2: the state 'a' is listed twice"},
        {"states: 1e9", "f:1: 1000000000 states are past the limit of 1000000"},
        {HEAD "start: 0.5 0.4 0\nT: * identity", "f:5: the start probabilities sum to 0.9"},
        {HEAD "start exclude: *\n", "f:5: the start probabilities sum to 0"},
        {HEAD "T: z identity", "f:5: there is no action 'z'"},
        {HEAD "\nT: x : 3 : 0 1", "f:6: there is no state '3'; they are numbered 0 to 2"},
        {HEAD "T: x : a\n0.5 0.5\nT: y identity", "f:5: this statement needs 3 numbers, not 2"},
        {HEAD "T: x : a\n0.5 0.5 0 0", "f:6: the statement before has too many numbers"},
        {HEAD "T: x : a : b -1", "f:5: expected a probability from 0 to 1, not '-1'"},
        {HEAD "T: * identity\nT: y : b : a 0.5",
         "f:6: the transition probabilities of action y in state b sum to 1.5, not 1"},
        {HEAD "T: x identity", "f: the transition probabilities of action y in state a sum to 0"},
        {HEAD "T: * identity\nR: x : a uniform", "f:6: expected a reward"},
        {HEAD "T: * identity\nR: x : a : a 1e999", "f:6: expected a reward"},
        {HEAD "T: * identity\nO: * uniform", "f:6: expected T: or R:"},
        {HEAD "observations: 2\nT: * identity", "the observation probabilities of action x"},
        {"discount: 0.9 values: cost states: 100000 actions: 2 T: * uniform", "the limit of"},
    };
    expect_refusals(&plg_task_mdp, "f", NULL, cases, PLG_COUNT_OF(cases));
}

Test(cassandra, every_form_of_start)
{
    const struct {
        const char *text;
        double start[3];
    } cases[] = {{HEAD "start: b T: * identity", {0, 1, 0}},
                 {HEAD "start: 2 T: * identity", {0, 0, 1}},
                 {HEAD "start: 0 1 0 T: * identity", {0, 1, 0}},
                 {HEAD "start: .25 0.25 5e-1 T: * identity", {0.25, 0.25, 0.5}},
                 {HEAD "start: a c T: * identity", {0.5, 0, 0.5}},
                 {HEAD "start include: 0 b T: * identity", {0.5, 0.5, 0}},
                 {HEAD "start exclude: a T: * identity", {0, 0.5, 0.5}},
                 {HEAD "Start : Uniform\r\nt:*\tIDENTITY", {1 / 3.0, 1 / 3.0, 1 / 3.0}}};
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        struct fixture f;
        MUST(try_task(&plg_task_mdp, "f", cases[i].text, NULL, &f));
        expect_close(3, f.mdp->start, cases[i].start, 1e-15, cases[i].text);
        close_fixture(&f);
    }
}

Test(cassandra, other_writers_colons_and_signs)
{
    const char *texts[] = {HEAD "T: * : * : a : 1 R: * : * : * : -2",
                           HEAD "T: * : * : a + 1 R: * : * : * : * : - 2",
                           HEAD "T: * : * : a 1 R: * : * - 2 -\t.5 3",
                           "states: 3 actions: 2 observations: 1 T: * : * : 0 : 1 O: * : * : 0 : 1 "
                           "R: * : * : * : 0 : -2"};
    for (size_t i = 0; i < PLG_COUNT_OF(texts); i++) {
        struct fixture f;
        MUST(try_task(&plg_task_mdp, "f", texts[i], NULL, &f));
        expect_close(6, f.mdp->mean_reward, (double[]){-2, -2, -2, -2, -2, -2}, 0, texts[i]);
        close_fixture(&f);
    }
}

Test(cassandra, rewards_of_a_pomdp_are_averaged_over_observations)
{
    struct fixture f;
    MUST(try_task(&plg_task_mdp, "f",
                  HEAD "observations: dim bright\nT: * identity\nO: * uniform\nO: y : c 0.1 0.9\n"
                       "R: * : * : * : bright 10\nR: x : a : a 2 4\nR: x : b\n0 0\n6 8\n0 0\n",
                  NULL, &f));
    expect_close(6, f.mdp->mean_reward, (double[]){3, 5, 7, 5, 5, 9}, 1e-15, "r");
    cr_expect_not_null(strstr(f.task->note.data, "underlying MDP"));
    close_fixture(&f);
}

Test(cassandra, wildcards_do_not_make_a_large_model_dense)
{
    struct fixture f;
    MUST(try_task(&plg_task_mdp, "f",
                  "discount: 0.5 values: cost states: 50000 actions: 2 start: 7\n"
                  "T: * : * : * 0 T: 0 identity T: 1 : * reset R: * : * : * 1 R: 1 : * : 7 3",
                  NULL, &f));
    cr_expect_eq(f.mdp->transitions, 100000);
    use_policy(&f, PLG_POLICY_TABULAR, (struct plg_objective){.gamma = 0.5}, 0);
    cr_expect_float_eq(value_at(&f, f.theta), -4, 1e-12);
    close_fixture(&f);
}

Test(cassandra, without_a_discount_an_absorbing_state_ends_the_episode)
{
    struct fixture f;
    MUST(try_task(&plg_task_mdp, "f",
                  "discount: 1 values: cost states: 3 actions: 1 start: 0\n"
                  "T: 0 .75 .25 0  0 1 0  0 0 1 R: 0 : 0 : * 1 R: 0 : 2 : * 1",
                  NULL, &f));
    use_policy(&f, PLG_POLICY_TABULAR, (struct plg_objective){.gamma = 1}, 0);
    cr_expect_float_eq(value_at(&f, f.theta), -4, 1e-12);
    close_fixture(&f);
}

Test(grid, spacing_case_and_line_ends_do_not_matter)
{
    const char *maps[] = {"S.#\n.HG\n", "\r\n s f #\r\n\r\n . h g  ", "S.#\r.HG\r",
                          "S\t.\t#\n.\tH\tG"};
    for (size_t i = 0; i < PLG_COUNT_OF(maps); i++) {
        struct fixture f;
        MUST(try_task(&plg_task_grid, "f", maps[i], NULL, &f));
        cr_expect_str_eq(f.mdp->grid.cells, "S.#.HG");
        cr_expect_eq(f.mdp->grid.columns, 3);
        close_fixture(&f);
    }
}

Test(grid, spaces_are_floor_in_a_map_with_no_other)
{
    const char *maps[][2] = {{"S  x\nX  G", "S..##..G"},
                             {"  S X \n\n  XXG \n", "S.###G"},
                             {"S  \n## \nG  ", "S..##.G.."},
                             {"  S\n ##\n  G", "..S.##..G"},
                             {"X X X X X\nX S   G X\nX X X X X", "######S.G######"},
                             {"XXX\nS G\nX", "###S.G#.."},
                             {"S X\nH G", "S#HG"},
                             {"S#\n  \n G", "S#...G"}};
    for (size_t i = 0; i < PLG_COUNT_OF(maps); i++) {
        struct fixture f;
        MUST(try_task(&plg_task_grid, "f", maps[i][0], NULL, &f));
        cr_expect_str_eq(f.mdp->grid.cells, maps[i][1]);
        close_fixture(&f);
    }
}

Test(grid, the_best_walk_goes_round_the_wall)
{
    struct fixture f;
    MUST(try_task(&plg_task_grid, "f", "S#G\n...", "step_reward=-1 goal_reward=10", &f));
    use_policy(&f, PLG_POLICY_TABULAR, (struct plg_objective){.gamma = 1}, 0);
    cr_expect_float_eq(optimum_of(&f, false), 7, 1e-12);
    close_fixture(&f);
}

Test(grid, a_wrong_map_gets_its_line_and_cause)
{
    const struct refusal cases[] = {{"S..\n\n.G", "f:3: this row has 2 cells, but the first has 3"},
                                    {"S.\n.?", "f:2: column 2 is none of"},
                                    {"#..#\n#S G#", "f:2: a space is not a cell"},
                                    {"..G", "no start"},
                                    {"", "no start"}};
    expect_refusals(&plg_task_grid, "f", NULL, cases, PLG_COUNT_OF(cases));
}

Test(features, files_as_people_save_them)
{
    const char *files[] = {
        "1,2\n3,4\n5,6",
        "\uFEFFMy features,,\r\n\r\nu,v,\r\n 1 , 2,\r\n\"3\",4e0,\r\n,,\r\n5,6,\r\n",
        "sep=;\r\nu;v\r\n1,0;2\r\n3;4,00\r\n5;6\r\n",
        "\tu\tv\r0\t1\t2\r1\t3\t4\r2\t5\t6",
        "a,b\n1,2\n3,4\n5,6",
        "s,a,u,v\n-,-,m,m/s\n0,0,1,2\n0,1,3,4\n0,2,5,6",
        ",0,1\n0,1,2\n1,3,4\n2,5,6\n",
        "Action,u,State,v\n2,5,0,6\n0,1,0,2\n# a remark\n1,3,0,4\n",
    };
    for (size_t i = 0; i < PLG_COUNT_OF(files); i++) {
        struct fixture f;
        MUST(try_task(&plg_task_bandit, NULL, files[i], "features=f", &f));
        cr_assert_eq(f.mdp->features.count, 2, "%s", files[i]);
        expect_close(6, f.mdp->features.values, (double[]){1, 2, 3, 4, 5, 6}, 0, files[i]);
        close_fixture(&f);
    }
}

Test(features, a_wrong_file_gets_its_line_and_cause)
{
    const struct refusal cases[] = {
        {"1,2\n3,4", "f: expected 3 rows of numbers, one for each state and action, not 2"},
        {"1\n2\n3\n4", "f:4: too many rows"},
        {"1,2\n3\n5,6", "f:2: expected 2 columns, not 1"},
        {"1,2\n3,nan\n5,6", "f:2: column 2 holds 'nan'"},
        {"1,2\n#DIV/0!,4\n5,6", "f:2: column 1 holds '#DIV/0!'"},
        {"state,action,u\n0,1,5\n0,1,6", "f:3: state 0 and action 1 come twice"},
        {"state,action,u\n0,3,5", "f:2: there is no action '3'"}};
    expect_refusals(&plg_task_bandit, NULL, "features=f", cases, PLG_COUNT_OF(cases));
}

Test(lqr, a_wrong_file_gets_its_cause)
{
    const struct refusal cases[] = {
        {"{\n\"A\": [1,]}", "f:2: "},
        {"[]", "expected an object"},
        {"{\"A\": 1, \"B\": 1, \"Q\": 1, \"R\": 1, \"w\": 1}", "\"w\" must be written \"W\""},
        {"{\"A\": 1, \"B\": 1, \"Q\": 1, \"R\": 1, \"Gamma\": 0.5}", "must be written \"gamma\""},
        {"{\"A\": 1, \"B\": 1, \"Q\": 1}", "f: \"R\" is missing"},
        {"{\"A\": [[1, 0], [0]], \"B\": [1, 0]}", "\"A\" must be 2×2"},
        {"{\"A\": 1, \"B\": \"1\"}", "row 1, column 1 of \"B\" is not a number"},
        {"{\"A\": 1, \"B\": 1, \"Q\": 1, \"R\": 0}", "\"R\" must be positive definite"},
        {"{\"A\": 1, \"B\": [[1, 1]], \"Q\": 1, \"R\": [[1, 0.5], [0, 1]]}", "must be symmetric"},
        {"{\"A\": 1, \"B\": 1, \"Q\": 1, \"R\": 1, \"gamma\": 2}", "\"gamma\" must be from 0"}};
    expect_refusals(&plg_task_lqr, "f", NULL, cases, PLG_COUNT_OF(cases));
}

Test(garnet, past_the_limit_it_is_refused)
{
    struct fixture f;
    cr_assert_eq(try_task(&plg_task_garnet, NULL, NULL, "states=1e6 actions=10 branching=5", &f),
                 PLG_TOO_LARGE);
    cr_expect_str_eq(fault.message, "50000000 transitions are past the limit of 20000000");
}

Test(lqr_files, other_names_are_read_and_unknown_keys_are_named)
{
    struct fixture f;
    MUST(try_task(
        &plg_task_lqr, "a.json",
        "{\"A\": 1, \"B\": 1, \"Q\": 1, \"R\": 1, \"S\": 0.5, \"discount\": 0.7, \"gama\": 1}", "",
        &f));
    cr_expect_eq(f.env->lqr->N[0], 0.5);
    cr_expect(plg_config_is(&f.task->defaults, "gamma", "0.7"));
    cr_expect_not_null(strstr(f.task->note.data, "unknown: \"gama\"."));
    close_fixture(&f);
    const char *const refused[] = {
        "{\"A\": 1, \"B\": 1, \"Q\": 1, \"R\": 1, \"N\": 1.1}",
        "{\"A\": 1, \"B\": 1, \"Q\": 1, \"R\": 1, \"N\": 0.1, \"S\": 0.2}",
        "{\"A\": 1, \"B\": 1, \"Q\": 1, \"R\": 1, \"gamma\": 1, \"discount\": 0}"};
    for (size_t i = 0; i < PLG_COUNT_OF(refused); i++)
        cr_expect_eq(try_task(&plg_task_lqr, "a.json", refused[i], "", &f), PLG_INVALID, "%zu", i);
}
