/* prml-plot: chooses the picture that suits a stream of models, and renders it. */

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/labels.h"
#include "report/plot/marginal.h"
#include "report/report.h"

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

/* By what the model predicts and holds, not by its family's name. NULL if it has no picture. */
static const Picture *picture_for(const Table *table, const Model *model)
{
    if (names_find(&model->outputs.names, "log_density") == NOT_FOUND)
        return model->outputs.labels[0] ? &classes_picture : &regression_picture;
    const size_t width = schema_variables(&model->inputs)->count;
    if (table_has(table, "covariance") && width > 1)
        return &clusters_picture;
    const bool counted = table_is(table, "binomial") ? !isnan(table_value(table, "trials"))
                                                     : table_is(table, "bernoulli") && width == 1;
    if (table_has(table, "p") && !counted)
        return &shares_picture;
    return has_closed_marginals(table) || (width && model->family->draw) ? &density_picture : NULL;
}

static bool is_posterior(const Table *table)
{
    return (table_has(table, "likelihood") && has_closed_marginals(table)) ||
           word_listed("wishart normal-gamma normal-wishart", table->family);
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

/* A prior may be a plain distribution, so one posterior makes them all distributions of unknowns. */
static bool choose_picture(Scene *scene, const Picture **picture, Error *error)
{
    FOR_SUBJECTS (subject, scene)
        if (is_posterior(subject->table) || table_is(subject->table, "scores"))
            *picture = is_posterior(subject->table) ? &posterior_picture : &confusion_picture;
    if (*picture)
        return true;
    if (!load_fully(scene, error))
        return false;
    FOR_SUBJECTS (subject, scene) {
        const Picture *own = picture_for(subject->table, &scene_member(scene, subject)->model);
        if (!own || (*picture && own != *picture)) {
            error_set(error, STATUS_FAILED,
                      own ? "the %s model does not fit in one picture with the others; draw it apart"
                          : "a %s model has no picture; read it with prml-show",
                      subject->table->family);
            return scene_blame(scene, subject, error);
        }
        *picture = own;
        table_names(subject->table, "target", FIELD_COMPONENT, &scene->targets);
        if (own == &regression_picture)
            table_names(subject->table, "coefficient", FIELD_COMPONENT, &scene->targets);
    }
    return true;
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
    if (!alone && !task->operand_count && strcmp(model, "-") == 0) {
        report_warning(&task->reporter, "the model took standard input, so no data is drawn; name a FILE, "
                                        "or say --no-data");
        return true;
    }
    return alone || (task_stdin_once(task, model, error) && scene_read_data(scene, picture, error));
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
    return !word_listed(".pdf .eps .ps .jpg .jpeg .gif", buffer_string(&extension)) ||
           fail_usage(error,
                      "%s pictures are not drawn; use .svg or .png, or give gnuplot the script of -T gnuplot",
                      dot);
}

static size_t text_columns(const Task *task)
{
    struct winsize window;
    return ioctl(task->output.descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col > FEWEST_COLUMNS
               ? smaller(window.ws_col - 1U, MOST_COLUMNS)
               : TEXT_COLUMNS;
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
    const Picture *picture = NULL;
    Terminal terminal;
    if (!choose_terminal(task, &terminal, error) || !scene_read_models(scene, model, error) ||
        !choose_picture(scene, &picture, error) || !picture || !take_data(scene, picture, model, error) ||
        !picture->draw(scene, error))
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
