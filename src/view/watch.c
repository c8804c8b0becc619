/* The policy at work. Episodes are drawn on random streams of their own, and played one after
 * another. Beside the episode pane, it plays that pane's trajectory over and over. */
#include <math.h>

#include "base/vector.h"
#include "view/episode.h"

enum { LONGEST_EPISODE = 2000 };

/* In seconds: the rest after an episode, and how long one may go on once its policy is outdated. */
static const double FRAME_TIME = 0.025, REST = 0.7, OUTDATED = 4;

/* A variant is an episode's number with these bits, which lie above any batch's size. */
static const uint32_t OF_BATCH = 1U << 31, STILL = 1U << 30;

struct clip {
    uint32_t update, variant;
    struct plg_recording recording;
};

struct player {
    unsigned run;
    uint32_t update, variant; /* of the clip that is wanted */
    uint32_t fresh_episodes;  /* that it has asked for */
    bool playing, lacking;
    double started, step, step_time;
};

static bool applies(const struct plg_solver *solver)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    return setup && (setup->env->draw || setup->env->film);
}

static size_t number_of(const struct clip *clip)
{
    return clip->variant & ~(OF_BATCH | STILL);
}

static enum plg_status record_fresh(const struct plg_solver *solver, const struct plg_work *work,
                                    struct plg_arena *arena, struct clip *clip,
                                    struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    struct plg_frozen policy = plg_frozen_alloc(&setup->policy, arena);
    void *scratch = setup->policy.kernels->alloc_scratch(&setup->policy, arena);
    PLG_TRY(plg_arena_check(arena, "an episode", error));
    setup->policy.kernels->freeze(&policy, solver->theta, scratch);
    const struct plg_recording_request request = {
        .policy = &policy,
        .key = plg_key_at(setup, PLG_FOR_WATCH, solver->update),
        .number = number_of(clip),
        .horizon = plg_min(setup->params.H, LONGEST_EPISODE),
        .frames = clip->variant & STILL ? 1 : PLG_MOST_FRAMES};
    return plg_recording_make(&request, work, arena, &clip->recording, error);
}

static enum plg_status record(struct plg_replay *replay, uint32_t variant,
                              const struct plg_work *work, struct plg_arena *arena, void **result,
                              struct plg_error *error)
{
    struct clip *clip = *result = PLG_NEW(arena, struct clip, 1);
    PLG_TRY(plg_arena_check(arena, "an episode", error));
    *clip = (struct clip){.update = replay->solver->update, .variant = variant};
    if (!(variant & OF_BATCH))
        return record_fresh(replay->solver, work, arena, clip, error);
    struct plg_episode_report episode = {.number = number_of(clip)};
    PLG_TRY(plg_replay_episode(replay, clip->update,
                               variant & STILL ? PLG_EPISODE_STILL : PLG_EPISODE_FILM, arena,
                               &episode, work, error));
    clip->recording = episode.recording;
    return PLG_OK;
}

struct figure_drawing {
    struct plg_drawing drawing;
    struct plg_figure *figure;
};

static void add_shape(struct plg_drawing *drawing, const struct plg_shape *shape)
{
    static const enum plg_layer_kind kinds[] = {[PLG_SHAPE_LINE] = PLG_LINE,
                                                [PLG_SHAPE_POLYGON] = PLG_POLYGON,
                                                [PLG_SHAPE_BOX] = PLG_BOXES,
                                                [PLG_SHAPE_ARROW] = PLG_ARROWS,
                                                [PLG_SHAPE_TEXT] = PLG_LABELS};
    static const struct plg_pen pens[] = {[PLG_ROLE_SCENERY] = {.colour = PLG_GREY},
                                          [PLG_ROLE_BODY] = {.colour = PLG_BLUE, .bold = true},
                                          [PLG_ROLE_LIMB] = {.colour = PLG_ORANGE},
                                          [PLG_ROLE_GOAL] = {.colour = PLG_TEAL},
                                          [PLG_ROLE_DANGER] = {.colour = PLG_PINK},
                                          [PLG_ROLE_ACTION] = {.colour = PLG_INK}};
    /* A letter may stand on a square of its own colour. */
    const bool plain = drawing->fine && shape->kind == PLG_SHAPE_TEXT;
    struct plg_layer *layer =
        plg_figure_add(((struct figure_drawing *)drawing)->figure, kinds[shape->kind],
                       plain ? (struct plg_pen){0} : pens[shape->role], NULL);
    const double *p = shape->points;
    if (shape->kind == PLG_SHAPE_BOX || shape->kind == PLG_SHAPE_ARROW)
        plg_layer_span(layer, p[0], p[1], p[2], p[3]);
    else
        for (size_t i = 0; i < shape->count; i++)
            plg_layer_add(
                layer, (struct plg_datum){.x = p[2 * i], .y = p[2 * i + 1], .text = shape->text});
}

static double show_frame(const struct plg_recording *episode, size_t t, struct plg_figure *figure)
{
    const struct plg_film *film = &episode->film;
    const size_t last = film->count - 1;
    const size_t frame = t < episode->steps ? plg_min(t / film->stride, last) : last;
    if (film->rgb)
        plg_figure_set_image(figure, film->width, film->height,
                             film->rgb + 3 * frame * film->width * film->height);
    return film->step_time;
}

static double draw_shapes(const struct plg_scene *scene, const struct plg_recording *episode,
                          size_t t, struct plg_figure *figure)
{
    const struct plg_env *env = plg_setup_of(scene->run->solver)->env;
    struct figure_drawing figure_drawing = {
        {.episode = &(struct plg_episode_states){episode->steps, episode->states, episode->actions},
         .step = t,
         .observation = episode->observations + t * env->observation_size,
         .action = t < episode->steps ? episode->actions + t * env->action_size : NULL,
         .fine = plg_scene_is_fine(scene),
         .add = add_shape},
        figure};
    env->draw(env, &figure_drawing.drawing);
    figure->x = (struct plg_axis){
        .fixed = true, .min = figure_drawing.drawing.left, .max = figure_drawing.drawing.right};
    figure->y = (struct plg_axis){
        .fixed = true, .min = figure_drawing.drawing.bottom, .max = figure_drawing.drawing.top};
    return figure_drawing.drawing.step_time;
}

/* Returns the seconds for which a step is shown. */
static double draw_step(const struct plg_scene *scene, const struct clip *clip, size_t t,
                        struct plg_figure *figure)
{
    const struct plg_recording *episode = &clip->recording;
    if (clip->variant & OF_BATCH) {
        plg_text_add(&figure->title, "trajectory %zu", number_of(clip));
        plg_scene_mark_step(scene, plg_min(t, episode->steps - 1));
    } else {
        plg_text_add(&figure->title, "update %u", clip->update);
    }
    plg_text_add(&figure->note, "t %zu  return %s", t,
                 plg_number_brief(episode->returns[t], 3).text);
    return plg_setup_of(scene->run->solver)->env->draw ? draw_shapes(scene, episode, t, figure)
                                                       : show_frame(episode, t, figure);
}

/* Gives the variant of the episode pane's trajectory, or 0 if that pane is not on show. */
static uint32_t shown_trajectory(const struct plg_scene *scene, uint32_t *update)
{
    size_t number;
    if (plg_scene_shown_episode(scene, update, &number))
        return OF_BATCH | (uint32_t)number;
    *update = scene->update;
    return 0;
}

static void want_another(const struct plg_scene *scene, struct player *player)
{
    const uint32_t shown = shown_trajectory(scene, &player->update);
    player->run = scene->run->id;
    player->variant = shown ? shown : ++player->fresh_episodes;
    player->playing = false;
    plg_scene_again(scene, 0);
}

/* Until the clip that is wanted has come, the last one stands still. */
static void play(const struct plg_scene *scene, const struct clip *clip, struct plg_figure *figure)
{
    struct player *player = scene->state;
    const double steps = (double)clip->recording.steps;
    if (!player->playing && clip->variant == player->variant && clip->update == player->update) {
        player->playing = true;
        player->started = plg_clock();
        player->step = 0;
    } else if (player->playing) {
        player->step = (plg_clock() - player->started) / player->step_time;
    }
    const double elapsed = plg_clock() - player->started;
    player->step_time = draw_step(scene, clip, (size_t)fmin(player->step, steps), figure);
    if (!player->playing)
        return;
    uint32_t update;
    shown_trajectory(scene, &update);
    const bool training = plg_run_standing(scene->run).training;
    const bool outdated = clip->update != update && (!training || elapsed > OUTDATED);
    if (outdated || elapsed > steps * player->step_time + REST)
        want_another(scene, player);
    else
        plg_scene_again(scene,
                        fmax(FRAME_TIME, player->step_time - fmod(elapsed, player->step_time)));
}

static void draw(const struct plg_scene *scene, struct plg_figure *figure)
{
    struct player *player = scene->state;
    uint32_t update;
    const uint32_t shown = shown_trajectory(scene, &update);
    figure->bare = figure->equal_aspect = true;
    if (scene->medium != PLG_ON_SCREEN) {
        const struct clip *still = plg_scene_result(scene, update, shown | STILL, figure);
        if (still)
            draw_step(scene, still, still->recording.steps, figure);
        return;
    }
    const bool settled = !plg_run_standing(scene->run).training;
    const bool switched = ((shown | player->variant) & OF_BATCH) && shown != player->variant;
    if (player->run != scene->run->id || switched ||
        (player->lacking && settled && player->update != update))
        want_another(scene, player);
    const struct clip *clip = plg_scene_result(scene, player->update, player->variant, figure);
    player->lacking = !clip;
    if (clip)
        play(scene, clip, figure);
}

const struct plg_pane plg_pane_watch = {
    .name = "watch",
    .help = "The policy acting in a built-in task, or in one of Gymnasium's.",
    .picture = true,
    .applies = applies,
    .draw = draw,
    .compute = record,
    .stance = PLG_BEFORE_NEXT,
    .state_size = sizeof(struct player),
};
