/* A regression's figures in a few lines, under the names that the model gives them. */
#include "report/show/page.h"
#include "report/show/tabulation.h"

/* A line each. The figures of several targets go into a table instead. */
static const struct {
    const char *parameters;
    bool of_target;
} lines[] = {
    {"n dropped shards snapshot rank effective_dof residual_dof connected_sets"},
    {"residual_sd r_squared r_squared_uncentred adjusted_r_squared within_r_squared", true},
    {"deviance null_deviance dispersion theta trials"},
    {"log_likelihood parameters aic bic"},
    {"iterations converged"},
};

static bool has_one_target(const Table *model)
{
    return table_next(model, "target", table_next(model, "target", 0) + 1) >= model->count;
}

bool page_has_figure(const Page *page, const char *parameter)
{
    if (!page->regression)
        return false;
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (word_listed(lines[i].parameters, parameter))
            return !lines[i].of_target || has_one_target(page->model);
    /* The noise's variance is the square of residual_sd, but for its divisor. */
    if (!page->whole && strcmp(parameter, "noise_covariance") == 0)
        return has_one_target(page->model);
    return word_listed(has_one_target(page->model) ? "f_dof f_statistic f_p_value" : "f_dof", parameter);
}

static Numeral figure(const Table *model, const char *parameter, int digits)
{
    return numeral_of(table_value(model, parameter), digits);
}

static void write_listed(const Page *page, const char *parameters, Buffer *out)
{
    SCOPED(buffer_free) Buffer name = {0};
    size_t width = 0;
    for (const char *at = parameters; *at; at += *at == ' ') {
        name.length = 0;
        buffer_add(&name, (Text){at, strcspn(at, " ")});
        at += name.length;
        if (!table_has(page->model, buffer_string(&name)))
            continue;
        const Numeral value = figure(page->model, buffer_string(&name), page->digits);
        buffer_printf(&name, " %s", value.text);
        const bool fits = width + strlen(", ,") + name.length <= LINE_WIDTH;
        buffer_printf(out, "%s%s", !width ? "" : fits ? ", " : ",\n", buffer_string(&name));
        width = (width && fits ? width + strlen(", ") : 0) + name.length;
    }
    if (width)
        buffer_add_byte(out, '\n');
}

static void write_f_test(const Page *page, Buffer *out)
{
    const Table *model = page->model;
    if (!table_has(model, "f_statistic"))
        return;
    const bool one = has_one_target(model);
    buffer_printf(out, "f_statistic %s on %s and %s degrees of freedom",
                  one ? figure(model, "f_statistic", page->digits).text : "is",
                  figure(model, "f_dof", page->digits).text,
                  figure(model, "residual_dof", page->digits).text);
    if (one)
        buffer_printf(out, ", f_p_value %s", figure(model, "f_p_value", page->p_digits).text);
    buffer_printf(out, "%s\n", table_has(model, "errors") ? " (classical)" : "");
}

void page_write_figures(const Page *page, Buffer *out)
{
    if (!page->regression)
        return;
    buffer_add_byte(out, '\n');
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (!lines[i].of_target || has_one_target(page->model))
            write_listed(page, lines[i].parameters, out);
        if (lines[i].of_target)
            write_f_test(page, out);
    }
}
