/* An axis in a gnuplot script. */
#include "report/plot/script.h"

enum { MOST_TICKS = 8 };

static void write_names(const Script *script, char name, const Axis *axis)
{
    const size_t count = axis->ticks.count, step = canvas_name_step(script->canvas, name, axis);
    size_t longest = 0;
    buffer_printf(script->out, "set %ctics (", name);
    for (size_t i = 0; i < count; i += step) {
        longest = larger(longest, names_text(&axis->ticks, i).length);
        script_string(script, names_at(&axis->ticks, i), true);
        buffer_printf(script->out, " %zu%s", i, i + step < count ? ", " : ")");
    }
    const bool slanted =
        name == 'x' && !script_is_text(script) && (longest + 1) * count / step > canvas_room(script->canvas);
    buffer_printf(script->out, " %s\n", slanted ? "rotate by 45 right" : "norotate autojustify");
}

/* The least of 1, 2 and 5 times a power of ten that is at least as long as wanted. */
static double round_step(double wanted)
{
    const double unit = pow(10, floor(log10(wanted))), ratio = wanted / unit;
    if (ratio > 5)
        return 10 * unit;
    if (ratio > 2)
        return 5 * unit;
    return ratio > 1 ? 2 * unit : unit;
}

/* Ticks stand at powers of ten and, if there is room, at twice and five times those. */
static void write_powers(const Script *script, char name, Extent range, double most)
{
    static const double multiples[] = {1, 2, 5};
    const double decades = log10(range.high) - log10(range.low);
    const int step = (int)ceil(decades / most);
    const size_t each = 3 * decades <= most + 1 ? COUNT_OF(multiples) : 1;
    const char *separator = "";
    buffer_printf(script->out, "set %ctics (", name);
    for (int power = step * (int)floor(log10(range.low) / step); power <= log10(range.high); power += step) {
        for (size_t i = 0; i < each; i++) {
            buffer_printf(script->out, "%s%.0fe%d", separator, multiples[i], power);
            separator = ", ";
        }
    }
    buffer_printf(script->out, ") norotate autojustify format \"%%g\"\n");
}

/* On a logarithmic axis gnuplot takes a step as a factor, so even ticks are listed. */
static void write_listed(const Script *script, Extent range, double step)
{
    const double first = floor(range.low / step);
    for (size_t i = 0; (first + (double)i) * step <= range.high; i++)
        buffer_printf(script->out, "%s%.17e", i ? ", " : "(", (first + (double)i + 1) * step);
    buffer_add_byte(script->out, ')');
}

/* There are as many ticks as the labels leave room for, with digits enough to tell them apart. */
static void write_numbers(const Script *script, char name, const Axis *axis, Extent range)
{
    const double length = range.high - range.low, size = fmax(fabs(range.low), fabs(range.high));
    const double digits = fmax(6, ceil(log10(size / length)) + 2);
    const double room = (double)canvas_room(script->canvas);
    const double most = name == 'x' ? fmin(MOST_TICKS + 1, fmax(2, room / (digits + 3))) : MOST_TICKS;
    if (axis->log && range.high >= 10 * range.low) {
        write_powers(script, name, range, most);
        return;
    }
    const double step = fmax(round_step(length / most), axis->whole);
    buffer_printf(script->out, "set %ctics ", name);
    if (axis->log)
        write_listed(script, range, step);
    else
        buffer_printf(script->out, "%.1e", step);
    buffer_printf(script->out, " norotate autojustify format \"%%.%.0fg\"\n", digits);
}

void script_axis(const Script *script, char name, const Axis *axis)
{
    const Extent range = axis->log ? axis->range : extent_padded(axis->range, 0);
    buffer_printf(script->out, "set %crange [%.17e:%.17e]\n", name, axis->reversed ? range.high : range.low,
                  axis->reversed ? range.low : range.high);
    if (axis->log)
        buffer_printf(script->out, "set logscale %c\n", name);
    if (name == 'y' && script_is_text(script)) /* which cannot write upwards */
        script_setting(script, "set label 1", axis->label, " at graph 0, graph 1 offset 0, 1");
    else
        script_setting(script, name == 'x' ? "set xlabel" : "set ylabel", axis->label, " noenhanced");
    if (axis->ticks.count)
        write_names(script, name, axis);
    else
        write_numbers(script, name, axis, range);
}
