/* What the header keeps when 80 columns cannot hold everything. */
#include "screen/session.h"

TestSuite(header, .fini = session_free);

Test(header, says_what_pg_adds_to_reinforce)
{
    session_start((struct launch){0});
    type("env CartPole-v1 algo=pg\r");
    await("pg · run 1  η 0.015  N 10  H 500 .*\\+Adam \\+baseline");
    await("with Adam and the linear baseline");
    type("set baseline=none\r");
    await("pg · run 1  η 0.015 .*\\+Adam  ");
    type("algo reinforce\r");
    await("reinforce · run 1  η [^+]*ready");
}

Test(header, keeps_the_step_size_beside_a_long_name_and_many_params)
{
    session_start((struct launch){0});
    session_write_file(
        "a-task-whose-file-has-a-name-that-goes-on-and-on-for-a-line.task",
        "param first_weight = 1\nparam second_weight = 2\nparam third_weight = 3\n"
        "param fourth_weight = 4\nstate x = 0\naction a in [-1, 1]\nx' = x + a\n"
        "reward = -(first_weight + second_weight + third_weight + fourth_weight) * x^2\n");
    type("env ~/a-task-whose-file-has-a-name-that-goes-on-and-on-for-a-line.task eta=0.0125\r");
    await("^ a-task-whose.*… · trpo · run 1 .*η 0.0125 .*ready");
}
