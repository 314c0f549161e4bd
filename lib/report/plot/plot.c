/* prml-plot: chooses the picture that suits a stream of models, and renders it. */
#include "report/plot/canvas.h"
#include "report/plot/picture.h"
#include "report/report.h"

static bool take_data(Scene *scene, const Picture *picture, const char *model, Error *error)
{
    const Task *task = scene->task;
    const bool no_data = plot_options(&task->options)->no_data;
    const bool alone = no_data || !picture->most_rows;
    const OptionSet *of_data =
        OPTIONS(OPTION(column, columns), OPTION(column, group), OPTION(column, weights),
                picture->target ? OPTION(column, target) : NULL, OPTION_GROUP(reading));
    const OptionSet *taken = OPTIONS(OPTION_GROUP(plot), alone ? NULL : of_data, picture->options);
    const bool lacks_input = !task->operand_count && strcmp(model, "-") == 0;
    if (picture->needs_data && (no_data || lacks_input))
        return fail_usage(error, "%s needs data; name its FILE", picture->name);
    if (!options_allow(&task->options, taken, no_data ? "this picture without data" : picture->name, error))
        return false;
    if (alone && task->operand_count)
        report_warning(&task->reporter, "%s is not read: %s shows no data", task->operands[0],
                       no_data ? "--no-data" : picture->name);
    if (alone)
        return true;
    if (lacks_input) {
        report_warning(&task->reporter, "the model took standard input, so no data is drawn; name a FILE, "
                                        "or say --no-data");
        return true;
    }
    return task_stdin_once(task, model, error) && picture_read_data(picture, scene, error);
}

/* Drops gnuplot's form feed, its blank lines and the spaces that end a line. */
static void tidy_text(Buffer *text)
{
    size_t kept = 0;
    buffer_add_byte(text, '\n');
    for (size_t at = 0; at < text->length; at++) {
        const char byte = text->bytes[at];
        while (byte == '\n' && kept && text->bytes[kept - 1] == ' ')
            kept--;
        if (byte != '\f' && (byte != '\n' || (kept && text->bytes[kept - 1] != '\n')))
            text->bytes[kept++] = byte;
    }
    text->length = kept;
}

static bool render(Task *task, const Figure *figure, Canvas *canvas, Error *error)
{
    SCOPED(buffer_free) Buffer script = {0}, rendered = {0};
    canvas_fit(canvas, figure, &task->reporter);
    figure_script(figure, canvas, &script);
    if (canvas->terminal == TERMINAL_GNUPLOT)
        return output_drain(&task->output, &script, error);
    if (!gnuplot_run(buffer_text(&script), &rendered, error))
        return false;
    if (canvas->terminal == TERMINAL_TEXT)
        tidy_text(&rendered);
    return output_drain(&task->output, &rendered, error);
}

static void release_scene(void *scene) { scene_free(scene); }

bool run_plot(Task *task, const char *model, Error *error)
{
    SCOPED(arena_free) Arena arena = {0};
    Scene *scene = arena_object(&arena, sizeof *scene, release_scene);
    Figure *figure = &scene->figure;
    scene->task = task;
    generator_init(&scene->generator, run_options(&task->options)->seed, RANDOM_PLOTTED_DRAWS);
    Canvas canvas;
    if (!canvas_choose(&canvas, &task->options, task->output.descriptor, error) ||
        !plot_options_begin(&task->options, figure, error) || !scene_read_models(scene, model, error))
        return false;
    const Picture *picture = picture_choose(scene, error);
    if (!picture || !take_data(scene, picture, model, error) || !picture->draw(scene, error))
        return false;
    if (!figure->keys.count)
        return fail(error, "%s: the model has nothing to draw; read it with prml-show", scene->files->name);
    if (figure->overflowed)
        report_warning(&task->reporter, "only the first %d panels are drawn; fit fewer variables or groups",
                       MOST_PANELS);
    return plot_options_finish(&task->options, figure, &task->reporter, error) &&
           render(task, figure, &canvas, error);
}
