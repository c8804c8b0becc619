#include "shell/terms.h"

#include <stdio.h>
#include <string.h>

const struct plg_glossary_term plg_terms[] = {
    {"action", "a",
     "What the agent chooses at each time step. It is one of a few choices, or a vector of real "
     "numbers that is drawn from a Gaussian."},
    {"actor-critic", "actor A2C",
     "A method that learns a critic beside the policy, which is then called the actor. The "
     "critic's values stand in for some or all of the later rewards, which lowers the variance and "
     "may add bias."},
    {"Adam", "adagrad",
     "A step rule that divides each component of the direction by the root of its recent mean "
     "square, so that η is roughly how far each parameter moves. Adagrad divides by the root of "
     "the whole sum of squares. The `optimizer` setting chooses the rule."},
    {"advantage", "A Â adv advantage-function",
     "How much better an action is than the policy's average in that state: A(s, a) = Q(s, a) − "
     "V(s). Its usual estimate is the reward to go minus the baseline. An action with a positive "
     "advantage is made likelier. `episode` shows it for each step."},
    {"agent", "",
     "Whatever chooses the actions. In polgrad it is the policy, with the algorithm that trains "
     "it."},
    {"AUC", "area-under-the-curve",
     "The area under a learning curve, divided by its length, which is the mean return over the "
     "whole budget. It rewards learning early as well as ending high, and `compare` ranks by it."},
    {"bandit", "arm multi-armed-bandit",
     "A task with one state, in which an episode is one action. The actions are called arms, as on "
     "a slot machine."},
    {"barrier", "log-barrier",
     "A term of the objective that grows with the mean of log π over all states and actions. It "
     "keeps every action's probability away from 0."},
    {"baseline", "b base",
     "A number that is subtracted from the reward to go, usually a guess at the state's value. As "
     "the score has mean 0, a baseline that does not depend on the action adds no bias, and a good "
     "one removes much of the variance."},
    {"batch", "batch-size",
     "The trajectories that one update draws. Their number is N, or B in an inner update. The "
     "variance of u falls as one over that number."},
    {"Bellman-equation", "Bellman",
     "The statement that a state's value is the mean of the next reward plus γ times the next "
     "state's value. Solving it gives the exact V."},
    {"bias", "biased unbiased",
     "The distance from an estimator's mean to the true gradient. More trajectories shrink the "
     "variance, but never the bias. `variance` measures both."},
    {"bootstrapping", "bootstrap",
     "Using the critic's value of a later state in place of the rewards that follow that state. It "
     "lowers the variance, and adds bias unless the critic is exact."},
    {"budget", "",
     "The number of trajectories, steps, updates or passes that `run` spends when it is given no "
     "amount. A comparison gives each run the same budget."},
    {"clipping", "clip clipped clip-fraction",
     "In PPO, counting the ratio of an action's new probability to its old one only up to 1 ± ε, "
     "so that the update gains nothing by moving it further. The ratio itself can still pass that "
     "limit. A task also clips an action that lies outside its range."},
    {"collapse", "",
     "A sudden fall in the return of a policy that had been learning. A step that is too long "
     "causes it, and it may last because the damaged policy no longer explores."},
    {"compatible-approximation", "compatible-features compatible-function-approximation",
     "The regression of the advantage on the score. Its solution is the natural gradient, and the "
     "error that remains says how far the policy's class limits NPG."},
    {"condition-number", "preconditioner preconditioning",
     "The ratio of a matrix's largest eigenvalue to its least. Gradient methods are slow where it "
     "is large. Multiplying the gradient by an inverse such as F⁻¹, which is called "
     "preconditioning, undoes that."},
    {"confidence-interval", "interval band",
     "A range that would hold the true mean in 95% of repeated experiments. The bands and the "
     "intervals of `compare` and `sweep` are usually these, taken over seeds. A band may instead "
     "show the quartiles, or the range of a few seeds."},
    {"conjugate-gradients", "CG conjugate-gradient",
     "A way to solve F w = u that needs only products of F with vectors. TRPO uses about ten of "
     "its steps."},
    {"cosine", "cos",
     "The cosine of the angle between two vectors. It is 1 if an estimate points the right way, 0 "
     "if it is of no use, and negative if it points downhill."},
    {"credit", "credit-assignment",
     "The share of the rewards for which an action is held responsible. In polgrad it is the "
     "weight c_t."},
    {"critic", "",
     "A learned estimate of the value V(s), such as `baseline=linear` or `baseline=value`. It "
     "serves as a baseline, and under GAE it also stands in for later rewards."},
    {"damping", "",
     "A multiple of the identity that is added to F before solving for w. It keeps w short in the "
     "directions where F is nearly singular, at the price of some bias."},
    {"density", "dens",
     "The counterpart of a probability for a continuous action: the height of the Gaussian at the "
     "action that was drawn. It can exceed 1."},
    {"direction", "w",
     "The vector w along which an update moves θ. It is u itself in a plain method, and about F⁻¹u "
     "in a natural one. It is not a network's weights, which are θ."},
    {"discount", "discount-factor discounted gamma γ",
     "The factor γ by which a reward counts less for each step that it is delayed. The agent looks "
     "about 1/(1−γ) steps ahead."},
    {"divergence", "diverged",
     "An update that would make θ or the returns overflow. polgrad refuses it, and the run stays "
     "where it was. For the KL divergence, see KL."},
    {"effective-sample-size", "ESS",
     "The number of unweighted trajectories that a weighted batch is worth, (Σw)²/Σw² for "
     "importance weights w. The metric `ess` gives it as a share of the batch."},
    {"eigenvalue", "eigenvector spectrum μ_F",
     "The factor by which a matrix stretches one of its own directions, an eigenvector. A small "
     "eigenvalue of F marks a change of θ that hardly changes the policy. `subproblem` draws them "
     "all, which is the spectrum. The least of them is called μ_F."},
    {"eligibility-trace", "trace",
     "A fading sum of past gradients, by which each TD error also corrects the steps before it. It "
     "is the step-by-step form of GAE."},
    {"entropy", "entropy-bonus",
     "How random the policy is: the mean of −log π(a|s). An entropy bonus adds a multiple of it to "
     "each reward, which keeps the policy exploring and changes which policy is best."},
    {"environment", "task",
     "What the agent acts in. It takes an action, and gives a reward and the next state. `env` "
     "chooses one, and `list envs` names them."},
    {"epoch", "refresh inner-update small-step",
     "In a variance-reduced method, a refresh and the inner updates that follow it. The refresh "
     "estimates u from N trajectories, and each inner update corrects u from only B. In PPO an "
     "epoch is one pass over the batch."},
    {"estimate", "u",
     "The vector u that an update takes for the gradient. In the plain method it is the mean of g "
     "over the batch."},
    {"estimator", "g",
     "A rule that turns one trajectory into an estimate g of the gradient. Each has the form g = Σ "
     "c_t ∇log π(a_t|s_t), and they differ only in the weights c_t."},
    {"exact", "model ground-truth",
     "Worked out from the task's model, which is its transition probabilities and rewards, and not "
     "from samples. The finite tasks and the LQR have a model."},
    {"explained-variance", "",
     "One minus the variance of the critic's errors over that of the rewards to go. It is 1 for a "
     "perfect critic, and 0 for one that is no better than a constant."},
    {"exploration", "",
     "Trying actions that do not now look best. A policy-gradient method explores only through its "
     "policy's own randomness, so it stops once σ or the entropy nears 0."},
    {"feature", "features log-linear",
     "A number that describes a state and an action, or a sample of data. The logits of a "
     "log-linear policy are weighted sums of features."},
    {"finite-sum", "",
     "An objective that is the mean of one loss for each sample of a data set, as in logistic "
     "regression. The Newton methods work on these."},
    {"Fisher", "F Fisher-matrix Fisher-information Fisher-information-matrix",
     "The matrix F that says how much a change of θ changes what the policy does: a small step Δ "
     "has a KL of about ΔᵀFΔ/2. It is the mean of ψψᵀ over the visited states and actions, where ψ "
     "is the score."},
    {"GAE", "generalized-advantage-estimation generalised-advantage-estimation lambda λ",
     "Generalised advantage estimation, which adds up the TD errors from a step on, each weighted "
     "γλ times as much as the one before. At λ = 1 that is the reward to go minus the baseline. A "
     "smaller "
     "`gae_lambda` trusts the critic more, for less variance and more bias."},
    {"gain", "",
     "How good a direction is: the share that a step along w makes of the best improvement that "
     "any step of the same KL could make. On an LQR, the gain is instead the matrix K of the "
     "linear policy."},
    {"gap", "optimality-gap J*",
     "How far the policy's J is below J*, that of the best policy. It is known only on a task with "
     "a model."},
    {"Gaussian", "sigma σ",
     "The distribution from which a continuous action is drawn. The policy gives its mean, and σ "
     "is its standard deviation."},
    {"GPOMDP", "",
     "The estimator that credits each action only with the rewards that follow it: c_t = "
     "γᵗ·(reward to go − baseline). It has the same mean as REINFORCE, and usually less variance. "
     "It is due to Baxter and Bartlett (2001)."},
    {"gradient", "∇J policy-gradient policy-gradient-theorem",
     "The direction ∇J in which a change of θ raises the expected return fastest. The policy "
     "gradient theorem says that it is the mean of Σ γᵗ Q(s_t, a_t) ∇log π(a_t|s_t), so it can be "
     "estimated from trajectories alone."},
    {"gradient-descent", "GD gradient-ascent",
     "Stepping against the gradient of a loss, or along that of a return, by a fixed multiple of "
     "it."},
    {"gradient-domination", "",
     "The property that the gap is at most a multiple of the gradient's length. Where it holds, a "
     "small gradient means a nearly best policy."},
    {"greedy", "", "Taking the likeliest action, in place of drawing one."},
    {"group", "",
     "The runs that one `compare` or `sweep` makes: each choice of algorithm or settings, on many "
     "seeds."},
    {"Hessian", "",
     "The matrix of an objective's second derivatives. It says how the gradient changes as the "
     "parameters move."},
    {"horizon", "H",
     "The most steps that a trajectory may have, H. Rewards after it are never seen, so a sampled "
     "method climbs Jᴴ and not J."},
    {"importance-weight", "importance importance-sampling imp g_w",
     "How much likelier another policy makes the actions so far than did the policy that drew "
     "them. Weighting by it lets one policy's trajectories estimate another's gradient, which is "
     "called g_w. Weights far from 1 make that very noisy."},
    {"iterate", "", "The parameters θ after some number of updates. Iterate 0 is the start."},
    {"KL", "KL-divergence Kullback-Leibler",
     "The Kullback–Leibler divergence, a measure of how different two distributions are. The KL of "
     "a step is its mean, over the visited states, between the actions of the old policy and the "
     "new one. A KL of 0.01 is a modest step on any task."},
    {"least-squares", "regression",
     "Fitting a linear function by making the sum of its squared errors as small as possible. Both "
     "the linear critic and the natural gradient are such fits."},
    {"line-search", "backtracking",
     "Shortening a step until it passes a test. TRPO shortens it until the KL is within η and the "
     "surrogate objective has risen."},
    {"linear-rate", "convergence-rate sublinear-rate",
     "Convergence in which each update multiplies the gap by the same factor, so that the curve is "
     "straight on a log axis. A rate of 1/k is slower, and is straight on log-log axes. `rate` "
     "fits both."},
    {"logistic-regression", "loss",
     "Fitting a linear classifier by making the data's labels as likely as possible. A sample's "
     "loss is minus the logarithm of its label's probability, and the mean loss is a finite sum."},
    {"logit", "",
     "One of the numbers that a softmax turns into probabilities. Adding a constant to all of a "
     "state's logits changes nothing."},
    {"LQR", "linear-quadratic-regulator",
     "The linear-quadratic regulator, a task with linear dynamics and quadratic costs. Its best "
     "policy is linear and is known exactly."},
    {"MDP", "Markov-decision-process",
     "A Markov decision process: a task whose reward and next state depend only on the present "
     "state and action. A finite one has a list of states and of actions."},
    {"minibatch", "", "A part of a batch's steps, on which PPO takes one gradient step."},
    {"mirror-descent", "policy-mirror-descent",
     "Moving each state's distribution towards its better actions, with a penalty for the distance "
     "moved. With the KL as that distance it is NPG on a softmax table."},
    {"momentum", "",
     "A running mean of past gradients, which a step uses in place of the latest one."},
    {"Monte-Carlo", "",
     "Estimated from the rewards of whole sampled trajectories, with no critic standing in for any "
     "of them."},
    {"natural-gradient", "w* natural-policy-gradient NPG",
     "The direction w* = F⁻¹∇J, which raises J most for a given change in the policy, as measured "
     "by the KL. Unlike the plain gradient, it does not depend on how θ describes the policy. NPG "
     "is the method that follows it."},
    {"network", "neural-network MLP",
     "Layers of weighted sums with a nonlinear function between them. A network policy maps the "
     "observation to logits, or to the mean of a Gaussian."},
    {"Newton's-method", "Newton-method Newton-step",
     "Stepping by the inverse Hessian times the gradient. Near the solution, each step doubles the "
     "number of correct digits."},
    {"noise-floor", "reference unresolved",
     "The sampling error of the reference, which is the large sample that stands for the truth on "
     "a task without a model. A distance below that floor cannot be measured, and is called "
     "unresolved."},
    {"norm", "‖u‖ ‖w‖ ‖g‖",
     "The length of a vector, which is written between double bars, as in ‖u‖."},
    {"normalisation", "normalization standardised standardized",
     "Shifting and scaling a batch's advantages to have mean 0 and standard deviation 1, as "
     "`normalize=on` does. It makes the step independent of the rewards' scale, and adds bias."},
    {"objective", "J Jᴴ J_H expected-return",
     "What training maximises: the expected discounted return, J. Jᴴ counts only the first H "
     "steps, and is what sampled trajectories estimate."},
    {"observation", "",
     "What the policy is told of the state. On most tasks it is the state itself."},
    {"on-policy", "off-policy",
     "Learning only from trajectories that the present policy drew. An off-policy method also uses "
     "those of other policies, which takes importance weights."},
    {"parameters", "theta θ",
     "The numbers θ that define the policy, such as a network's weights or a table of logits. "
     "Training changes nothing else about it."},
    {"pass", "",
     "As much work as reading every sample of a data set once. It is the unit of cost on a finite "
     "sum."},
    {"plateau", "",
     "A stretch of parameters over which the gradient nearly vanishes, although better policies "
     "exist. The plain gradient crosses one very slowly."},
    {"policy", "pi π",
     "The rule by which the agent acts. It gives each action a probability π(a|s) in each state, "
     "and depends on the parameters θ."},
    {"policy-iteration", "",
     "The classic method that finds the policy's Q exactly, and then takes the best action in "
     "every state. NPG with a huge step does the same."},
    {"PPO", "proximal-policy-optimization proximal-policy-optimisation",
     "Proximal policy optimisation, which takes many small gradient steps on each batch, and keeps "
     "the policy near the old one by clipping."},
    {"probability", "prob",
     "The chance π(a|s) that the policy gave to the action which it then drew."},
    {"probability-ratio", "ratio likelihood-ratio importance-ratio rho ρ",
     "The ratio ρ of an action's probability under the present policy to its probability when it "
     "was drawn. It is the importance weight of a single step. PPO and `reuse-npg` clip it."},
    {"pseudo-inverse", "F†",
     "The inverse of a matrix on the directions that it does not send to 0. F is singular for most "
     "policies, so F⁻¹ always means this."},
    {"pull", "share",
     "The length of one trajectory's g, which moves u by that length over N. Its share is the part "
     "of u that it supplied, measured along u. The shares of a plain batch add up to 100%, and "
     "`episode` gives both."},
    {"Q", "action-value Q-function Q-value",
     "The expected reward to go after taking the action a in the state s, and following the policy "
     "from then on."},
    {"regularisation", "regularization ridge",
     "A term that is added to an objective to keep its solution tame, such as an entropy bonus, or "
     "a ridge penalty on the squared weights."},
    {"REINFORCE", "",
     "The estimator that credits every action with the whole discounted return of its trajectory. "
     "It is right on average and very noisy. It is due to Williams (1992)."},
    {"residual", "",
     "What is left over when a solution is put back in its equation. For the subproblem it is ‖F w "
     "− u‖ as a share of ‖u‖."},
    {"return", "",
     "The sum of the rewards along a trajectory. The screen's `return` is undiscounted, while J "
     "and the reward to go are discounted by γ."},
    {"reward", "r",
     "The number that the task pays for one step. The agent's aim is to make the sum of them "
     "large."},
    {"reward-to-go", "to-go rewards-to-go return-to-go returns-to-go",
     "The discounted sum of the rewards from a step to the end of its trajectory. An action cannot "
     "change earlier rewards, so leaving those out removes noise and adds no bias. `episode` shows "
     "it for each step."},
    {"Riccati-equation", "Riccati",
     "The matrix equation whose solution gives an LQR's best gain and its value."},
    {"sample-complexity", "sample-efficiency",
     "The number of trajectories that a method needs to reach a given accuracy."},
    {"score", "score-function ψ psi",
     "In the theory, ψ = ∇log π(a|s): the direction in which a change of θ makes that action "
     "likelier. Its mean over the actions is 0. On the screen, `score` is instead the mean return "
     "of the latest 100 trajectories."},
    {"seed", "",
     "The number from which all of a run's random numbers follow. The same seed and settings give "
     "the same run, and only many seeds can show which method is better."},
    {"setting", "hyperparameter",
     "A choice that training does not learn, such as η or N. `set` changes one, and `list "
     "settings` names them."},
    {"SGD", "stochastic-gradient-descent",
     "Stochastic gradient descent, which steps by the gradient of one sample at a time. NPG uses "
     "it to solve the subproblem, and takes the mean of its iterates."},
    {"sketch", "sketch-and-project sketching",
     "A few random combinations of a system's equations. Sketch-and-project moves to the nearest "
     "point that solves those, which costs far less than solving them all."},
    {"smoothness", "Lipschitz",
     "A bound L on how fast the gradient can change as θ moves. The theorems allow step sizes of "
     "about 1/L."},
    {"softmax", "tabular",
     "The function that turns logits into probabilities, in proportion to their exponentials. A "
     "tabular policy has a logit of its own for each state and action."},
    {"SRVR", "variance-reduction recursion",
     "Stochastic recursive variance reduction, which estimates the gradient from a large batch "
     "once in each epoch, and after that only its change, from small batches. It pays only while "
     "the steps are small. `variance epoch` shows whether it does."},
    {"standard-error", "se",
     "The standard deviation of a measured figure, which is shown after ±. A difference of less "
     "than two of them may well be chance. In `compare` and `sweep`, ± gives a 95% interval "
     "instead, which is already about two of them."},
    {"state", "s",
     "All that the task's future depends on at one time step, such as a cell of a grid, or a "
     "cart's position and speed."},
    {"stationary-point", "stationarity",
     "Parameters at which the gradient is 0. It need not be the best policy."},
    {"step-rule", "optimiser",
     "The rule that turns the direction w into a change of θ, such as a plain step, Adam, or a "
     "step of a given KL. The `optimizer` setting chooses it."},
    {"step-size", "learning-rate eta η",
     "The number η that sets how far an update moves. Under the plain rule θ moves by η·w, under "
     "Adam each parameter moves by about η, and under `optimizer=kl` η is the KL of the step."},
    {"subproblem", "",
     "The equation F w = u, or the same as a least-squares problem, which a natural method solves "
     "roughly in each update."},
    {"surrogate", "surrogate-objective",
     "The mean of each advantage times the ratio of its action's new probability to its old one. "
     "It predicts from the old batch how much a nearby policy gains. TRPO and PPO raise it."},
    {"SVRG", "SAG",
     "Methods for a finite sum that correct each sample's gradient by a remembered one, so that "
     "the noise vanishes as they converge."},
    {"TD-error", "temporal-difference temporal-difference-error TD delta δ",
     "The temporal-difference error δ = r + γV(next state) − V(state), which is how much better "
     "one step went than the critic expected. With an exact V, its mean is the advantage."},
    {"terminal-state", "termination terminated",
     "A state in which an episode is truly over, so that no more reward can come. An episode that "
     "is only cut off at H has not reached one."},
    {"trajectory", "episode rollout traj τ",
     "One try at the task: the states, actions and rewards from a start until the task ends it or "
     "H steps have passed. Episode and rollout mean the same."},
    {"truncation", "truncation-bias",
     "Cutting trajectories off after H steps. The truncation bias is ‖∇J − ∇Jᴴ‖, which falls like "
     "γᴴ."},
    {"trust-region", "TRPO",
     "The policies near enough to the present one for its batch to judge them, usually those "
     "within a small KL. TRPO takes the best step inside that region, and PPO keeps near it by "
     "clipping."},
    {"update", "",
     "One change of θ, with the sampling that goes into it. `step` makes one, and `run` makes "
     "many."},
    {"V-trace", "",
     "A form of GAE for trajectories from older policies. It shrinks each later TD error by the "
     "probability ratios in between, each clipped at 1. It is due to Espeholt and others (2018)."},
    {"value", "V value-function state-value",
     "The expected reward to go from a state under the policy, V(s). J is its mean over the "
     "starting states."},
    {"variance", "noise",
     "The mean squared distance of an estimate from its own mean. It says how far one g can be "
     "trusted, and the mean of N has 1/N of it."},
    {"visitation", "ν nu occupancy state-distribution",
     "The distribution ν of the states and actions that the policy meets, with step t counting γᵗ. "
     "The gradient and F are means over it."},
    {"weight", "c_t",
     "The factor c_t by which step t's score enters g. If it is positive, that step makes its "
     "action likelier. `episode` shows it for each step. See also importance-weight and "
     "parameters."},
    {"window", "replay reuse",
     "The latest trajectories, which `reuse-npg` keeps and learns from again in every update."},
    {"workspace", "",
     "All the runs and groups of a session, with the view of them. `save` writes it to a file, and "
     "`open` reads it back."},
    {0},
};

/* A letter's case matters, since A is the advantage and a is the action. */
static bool is_same_name(const char *name, const char *word)
{
    return strlen(name) == 1 ? strcmp(name, word) == 0 : plg_name_equals(name, word);
}

static bool has_name(const struct plg_glossary_term *term, const char *word)
{
    for (const char *rest = term->other_names; *rest; rest += strspn(rest, " ")) {
        char name[64];
        const size_t length = strcspn(rest, " ");
        snprintf(name, sizeof name, "%.*s", (int)length, rest);
        if (is_same_name(name, word))
            return true;
        rest += length;
    }
    return is_same_name(term->name, word);
}

const struct plg_glossary_term *plg_term_find(const char *word)
{
    static const char *const endings[][2] = {{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}};
    const size_t length = strlen(word);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        const size_t cut = strlen(endings[i][0]);
        char singular[64];
        if (i > 0 && (length < cut + 3 || strcmp(word + length - cut, endings[i][0]) != 0))
            continue;
        snprintf(singular, sizeof singular, "%.*s%s", (int)(length - cut), word, endings[i][1]);
        for (const struct plg_glossary_term *term = plg_terms; term->name; term++)
            if (has_name(term, singular))
                return term;
    }
    return NULL;
}
