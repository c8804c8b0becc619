#include "external/session.h"

TestSuite(expect, .init = session_begin, .fini = session_end);

Test(expect, compares_metrics_with_numbers_and_each_other)
{
    /* At the uniform policy J = 1/2, and the gap is 1/2 too. */
    succeed("env bandit means=1,0 algo=pg estimator=exact");
    cr_expect_float_eq(field(succeed("expect J >= 0.5"), "value"), 0.5, 1e-12);
    succeed("expect 0.4<J; expect J<1.1*gap; expect 2*J>gap");
    fail_with("expected J>1.1*gap, but J is 0.5 and gap is 0.5", "expect J>1.1*gap");
    fail_with("but J is 0.5", "expect J<0.5");
    succeed("run 50; expect J>2*gap");
    fail_with("but J is 0.5", "expect J>2*gap at=0");
    fail_with("kl has no value at update 0", "expect kl<1 at=0");
}

Test(expect, reads_the_last_table_by_label_or_place)
{
    succeed("env stay; variance reinforce gpomdp+exact");
    cr_expect_float_eq(field(succeed("expect variance_exact[gpomdp+exact]>0"), "value"), 48, 1e-6);
    succeed("say still there; expect variance_exact[1]>3.9*variance_exact[2]");
    fail_with("variance_exact[1] is 192", "expect variance_exact[1]>4.1*variance_exact[2]");
    succeed("expect samples>=1");
    fail_with("did you mean reinforce", "expect variance[reinforc]>0");
    fail_with("row", "expect variance[3]>0");
    fail_with("no number called 'name'", "expect name[1]>0");
    fail_with("expected FIELD[ROW]", "expect variance[1>0");
    succeed("status");
    fail_with("needs a table", "expect variance[1]>0");
}

Test(expect, fails_either_way_on_a_missing_value)
{
    succeed("compare pg:eta=1e-6 seeds=2 budget=20traj");
    fail_with("has no value", "expect to_target[pg:eta=1e-6]>0");
    fail_with("has no value", "expect to_target[pg:eta=1e-6]<=0");
}

Test(expect, joins_conditions_and_reads_settings_flags_and_a_lone_row)
{
    succeed(
        "env stay H=7; define cut = r; variance cut; expect biased>0 and H>=7 and 'H<8 and N>0'");
    fail_with("expected H<7, but H is 7", "expect biased>0 and H<7");
    fail_with("estimator is gpomdp, and not a number", "expect estimator>0");
    fail_with("put `and` between", "expect H>1 H<9");
}

Test(expect, refuses_what_is_no_claim)
{
    fail_with("names nothing", "expect 1<2");
    fail_with("expected a condition", "expect score");
    fail_with("score", "expect scor>1");
    fail_with("number", "expect update>");
    fail_with("0,1", "expect update>0,1");
}
