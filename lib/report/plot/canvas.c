#include "report/plot/canvas.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/labels.h"
#include "option/common.h"

enum { TEXT_COLUMNS = 79, FEWEST_COLUMNS = 40, MOST_COLUMNS = 120, TEXT_ROWS = 28 };

/* The names that a panel grows for. */
enum { MOST_NAMES = 400 };

/* The lengths of a kind of canvas, in its own unit. */
typedef struct {
    const char *unit;
    size_t least, most; /* of --size */
    size_t margin;      /* of a panel, which its titles, ticks and legend take */
    size_t pitch;       /* from one name on an axis to the next, if the picture may grow */
    size_t tightest;    /* and if it may not */
} Measures;

static const Measures *measures_of(const Canvas *canvas)
{
    static const Measures drawn = {"pixels or points", 200, 10000, 140, 18, 13};
    static const Measures text = {"characters", 20, 1000, 10, 1, 1};
    return canvas->terminal == TERMINAL_TEXT ? &text : &drawn;
}

static bool choose_terminal(Canvas *canvas, const Options *options, int descriptor, Error *error)
{
    static const char *const extensions[] = {".svg", ".png", ".pdf", ".txt .text", ".gp .gnuplot .plt"};
    const char *path = run_options(options)->output, *dot = path ? strrchr(path, '.') : NULL;
    canvas->terminal = isatty(descriptor) ? TERMINAL_TEXT : TERMINAL_SVG;
    if (options_given(options, OPTION(plot, terminal))) {
        canvas->terminal = plot_options(options)->terminal;
        return true;
    }
    SCOPED(buffer_free) Buffer extension = {0};
    label_fold(text_of(dot ? dot : "."), &extension);
    for (Terminal i = 0; i < COUNT_OF(extensions); i++)
        if (word_listed(extensions[i], buffer_string(&extension)))
            canvas->terminal = i;
    if (word_listed(".eps .ps .jpg .jpeg .gif", buffer_string(&extension)))
        return fail_usage(
            error,
            "%s pictures are not drawn; use .svg, .png or .pdf, or give gnuplot the script of -T gnuplot",
            dot);
    return true;
}

static bool is_length(const Measures *measures, double length)
{
    return length >= (double)measures->least && length <= (double)measures->most && length == floor(length);
}

static size_t text_columns(int descriptor)
{
    struct winsize window;
    if (ioctl(descriptor, TIOCGWINSZ, &window) != 0 || window.ws_col <= FEWEST_COLUMNS)
        return TEXT_COLUMNS;
    return smaller(window.ws_col - 1U, MOST_COLUMNS);
}

bool canvas_choose(Canvas *canvas, const Options *options, int descriptor, Error *error)
{
    *canvas = (Canvas){.columns = text_columns(descriptor)};
    if (!choose_terminal(canvas, options, descriptor, error))
        return false;
    const Numbers *size = &plot_options(options)->size;
    const Measures *measures = measures_of(canvas);
    if (!size->count)
        return true;
    if (size->count != 2 || !is_length(measures, size->values[0]) || !is_length(measures, size->values[1]))
        return fail_usage(error, "--size takes W,H: two whole numbers of %s, from %zu to %zu", measures->unit,
                          measures->least, measures->most);
    canvas->width = (size_t)size->values[0];
    canvas->height = (size_t)size->values[1];
    return true;
}

static size_t panels_across(Terminal terminal, size_t count)
{
    if (terminal == TERMINAL_TEXT || count < 2)
        return 1;
    return count == 2 || count == 4 ? 2 : 3;
}

static size_t length_for_names(const Canvas *canvas, const Axis *axis)
{
    const Measures *measures = measures_of(canvas);
    return measures->margin + measures->pitch * smaller(axis->ticks.count, MOST_NAMES);
}

static void choose_size(Canvas *canvas, const Figure *figure)
{
    const bool text = canvas->terminal == TERMINAL_TEXT;
    size_t width = canvas->across == 1 ? 720 : 480, height = figure->keys.count == 1 ? 540 : 400;
    if (text)
        height = TEXT_ROWS;
    for (size_t i = 0; i < figure->keys.count; i++) {
        width = larger(width, length_for_names(canvas, &figure->panels[i].x));
        height = larger(height, length_for_names(canvas, &figure->panels[i].y));
    }
    canvas->width = text ? canvas->columns : width * canvas->across;
    canvas->height = height * canvas->down;
}

void canvas_fit(Canvas *canvas, const Figure *figure, const Reporter *reporter)
{
    canvas->across = panels_across(canvas->terminal, figure->keys.count);
    canvas->down = (figure->keys.count + canvas->across - 1) / canvas->across;
    if (!canvas->width)
        choose_size(canvas, figure);
    size_t step = 1;
    for (size_t i = 0; i < figure->keys.count; i++)
        step = larger(step, larger(canvas_name_step(canvas, 'x', &figure->panels[i].x),
                                   canvas_name_step(canvas, 'y', &figure->panels[i].y)));
    if (step > 1)
        report_warning(reporter, "an axis has room for one name in %zu; a larger --size shows more", step);
}

size_t canvas_room(const Canvas *canvas)
{
    const size_t width = canvas->width / canvas->across;
    if (canvas->terminal == TERMINAL_TEXT)
        return width - 12;
    return larger(width, 120) * 13 / 120 - 8;
}

size_t canvas_name_step(const Canvas *canvas, char name, const Axis *axis)
{
    const Measures *measures = measures_of(canvas);
    const size_t length = name == 'x' ? canvas->width / canvas->across : canvas->height / canvas->down;
    const size_t places = larger((length - smaller(length, measures->margin)) / measures->tightest, 4);
    return larger((axis->ticks.count + places - 1) / places, 1);
}
