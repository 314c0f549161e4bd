/* prml-plot: chooses the picture that suits a stream of models, and renders it. */

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/labels.h"
#include "family/registry.h"
#include "report/plot/marginal.h"
#include "report/report.h"
#include "report/scorecard.h"

enum { TEXT_COLUMNS = 79, FEWEST_COLUMNS = 40, MOST_COLUMNS = 120 };

/* clang-format off */
static const Option plot_rows[] = {
    {"terminal", 'T', "svg|png|text|gnuplot", &option_choice, "the kind of picture",
     OPTION_AT(plot, terminal)},
    {"no-data", 0, NULL, &option_flag, "draw the model alone",
     OPTION_AT(plot, no_data)},
};
/* clang-format on */

const OptionGroup plot_option_group = {OPTION_TABLE(plot, plot_rows), SECTION_MODE};

/* NULL if it has none. */
static const Picture *picture_for(const Model *model)
{
    if (model->family->kind == FAMILY_CLASSIFIER)
        return &classes_picture;
    if (model->family->kind == FAMILY_REGRESSION)
        return &regression_picture;
    if (model->view == VIEW_ELLIPSES)
        return &clusters_picture;
    if (model->view == VIEW_CHANCES || model->view == VIEW_SHARES)
        return &shares_picture;
    return marginal_variables(model) ? &density_picture : NULL;
}

static bool is_of_unknowns(const Table *table)
{
    const Family *family = family_of(table);
    return family && (family->kind == FAMILY_POSTERIOR || family->prior_only);
}

/* The models load with the options that give the most: a band, or discriminants, where they have them. */
static bool load_fully(Scene *scene, Error *error)
{
    const OptionalReal interval = prediction_options(&scene->task->options)->interval;
    SCOPED(options_free) Options options = {0};
    PredictionOptions *prediction = prediction_options_edit(&options);
    prediction->scores = true;
    prediction->interval = (OptionalReal){interval.value, true};
    if (scene_load(scene, &options, error))
        return true;
    prediction->interval = interval;
    return scene_load(scene, &options, error);
}

/*
 * The picture that a stream has before its models are loaded to predict, or NULL. A prior may be a plain
 * density, so one posterior makes all the models distributions of unknowns.
 */
static const Picture *picture_of_tables(const Scene *scene)
{
    const Picture *picture = NULL;
    FOR_SUBJECTS (subject, scene) {
        if (is_of_unknowns(subject->table))
            picture = &posterior_picture;
        else if (scorecard_is_table(subject->table))
            picture = &confusion_picture;
    }
    return picture;
}

/* NULL on failure. */
static const Picture *choose_picture(Scene *scene, Error *error)
{
    const Picture *picture = picture_of_tables(scene);
    if (picture)
        return picture;
    if (!load_fully(scene, error))
        return NULL;
    FOR_SUBJECTS (subject, scene) {
        const Picture *own = picture_for(&scene_member(scene, subject)->model);
        if (!own || (picture && own != picture)) {
            error_set(error, STATUS_FAILED,
                      own ? "the %s model does not fit in one picture with the others; draw it apart"
                          : "a %s model has no picture; read it with prml-show",
                      subject->table->family);
            scene_blame(scene, subject, error);
            return NULL;
        }
        picture = own;
        table_names(subject->table, "target", FIELD_COMPONENT, &scene->targets);
        if (scene_model(scene, subject)->targets)
            names_add_all(&scene->targets, scene_model(scene, subject)->targets);
    }
    return picture;
}

static bool take_data(Scene *scene, const Picture *picture, const char *model, Error *error)
{
    const Task *task = scene->task;
    const bool no_data = plot_options(&task->options)->no_data;
    const bool alone = no_data || !picture->most_rows;
    const OptionSet *of_data =
        OPTIONS(OPTION(column, columns), OPTION(column, group), OPTION(column, weights),
                picture->target ? OPTION(column, target) : NULL, OPTION_GROUP(reading));
    const OptionSet *taken = OPTIONS(OPTION_GROUP(plot), alone ? NULL : of_data,
                                     picture == &regression_picture ? OPTION(prediction, interval) : NULL);
    if (!options_allow(&task->options, taken, no_data ? "this picture without data" : picture->name, error))
        return false;
    if (alone && task->operand_count)
        report_warning(&task->reporter, "%s is not read: %s shows no data", task->operands[0],
                       no_data ? "--no-data" : picture->name);
    if (alone)
        return true;
    if (!task->operand_count && strcmp(model, "-") == 0) {
        report_warning(&task->reporter, "the model took standard input, so no data is drawn; name a FILE, "
                                        "or say --no-data");
        return true;
    }
    return task_stdin_once(task, model, error) && scene_read_data(scene, picture, error);
}

static bool choose_terminal(const Task *task, Terminal *terminal, Error *error)
{
    static const char *const extensions[] = {".svg", ".png", ".txt .text", ".gp .gnuplot .plt"};
    const char *path = run_options(&task->options)->output, *dot = path ? strrchr(path, '.') : NULL;
    *terminal = isatty(task->output.descriptor) ? TERMINAL_TEXT : TERMINAL_SVG;
    if (options_given(&task->options, OPTION(plot, terminal))) {
        *terminal = plot_options(&task->options)->terminal;
        return true;
    }
    SCOPED(buffer_free) Buffer extension = {0};
    label_fold(text_of(dot ? dot : "."), &extension);
    for (Terminal i = 0; i < COUNT_OF(extensions); i++)
        if (word_listed(extensions[i], buffer_string(&extension)))
            *terminal = i;
    if (word_listed(".pdf .eps .ps .jpg .jpeg .gif", buffer_string(&extension)))
        return fail_usage(
            error, "%s pictures are not drawn; use .svg or .png, or give gnuplot the script of -T gnuplot",
            dot);
    return true;
}

static size_t text_columns(const Task *task)
{
    struct winsize window;
    if (ioctl(task->output.descriptor, TIOCGWINSZ, &window) != 0 || window.ws_col <= FEWEST_COLUMNS)
        return TEXT_COLUMNS;
    return smaller(window.ws_col - 1U, MOST_COLUMNS);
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

static void release_scene(void *scene) { scene_free(scene); }

bool run_plot(Task *task, const char *model, Error *error)
{
    SCOPED(arena_free) Arena arena = {0};
    Scene *scene = arena_object(&arena, sizeof *scene, release_scene);
    scene->task = task;
    Terminal terminal;
    if (!choose_terminal(task, &terminal, error) || !scene_read_models(scene, model, error))
        return false;
    const Picture *picture = choose_picture(scene, error);
    if (!picture || !take_data(scene, picture, model, error) || !picture->draw(scene, error))
        return false;
    if (!scene->figure.keys.count)
        return fail(error, "%s: the model has nothing to draw; read it with prml-show", scene->files->name);
    if (scene->figure.overflowed)
        report_warning(&task->reporter, "only the first %d panels are drawn; fit fewer variables or groups",
                       MOST_PANELS);
    SCOPED(buffer_free) Buffer script = {0}, rendered = {0};
    figure_script(&scene->figure, terminal, text_columns(task), &script);
    if (terminal == TERMINAL_GNUPLOT)
        return output_drain(&task->output, &script, error);
    if (!gnuplot_run(buffer_text(&script), &rendered, error))
        return false;
    if (terminal == TERMINAL_TEXT)
        tidy_text(&rendered);
    return output_drain(&task->output, &rendered, error);
}
