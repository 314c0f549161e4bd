/* Student's t of any number of variables in use (PRML 2.162). Any of its variables are a t of the same dof.
 */
#include "family/covariance.h"
#include "family/distribution/parameters.h"
#include "family/distribution/standard.h"
#include "family/distribution/variables.h"
#include "num/densities.h"
#include "num/variates.h"

typedef struct {
    const Normal *normal; /* of the mean and the scale */
    double dof;
    double log_peak; /* for a row without gaps */
} Student;

static bool load(Model *model, const Table *table, const Options *options, Use use, Error *error)
{
    Names *variables = arena_names(&model->arena);
    model->unnamed = !table_variables(table, "mean", variables);
    Student *student = ARENA_NEW(&model->arena, Student, 1);
    Normal *normal = normals_load(&model->arena, table, NULL, variables, use, error);
    if (!normal || !parameters_get(table, "dof", NULL, BOUND_POSITIVE_OR_INFINITE, &student->dof, error))
        return false;
    student->normal = normal;
    student->log_peak = student_log_peak(student->dof, (double)variables->count);
    model->state = student;
    return normal_use(model, normal, variables, options, use, error);
}

static QueryStatus predict(const Model *model, const Query *query)
{
    const Student *student = model->state;
    const Observed seen = normal_observe(student->normal, query->numbers, query->numbers, query->scratch);
    const double cells = (double)seen.cells;
    const double peak =
        seen.cells == model->variables->count ? student->log_peak : student_log_peak(student->dof, cells);
    query->out[0] =
        peak - seen.log_determinant / 2 - student_log_fall(student->dof, cells, seen.squared_distance);
    query->out[1] = sqrt(seen.squared_distance);
    return QUERY_ANSWERED;
}

static Radius radius(const Model *model, const Query *query)
{
    const Student *student = model->state;
    return normal_radius(student->normal, student->dof, query);
}

static QueryStatus draw(const Model *model, const Query *query)
{
    const Student *student = model->state;
    const size_t d = model->variables->count;
    random_normals(query->random, query->out, d);
    normal_colour(student->normal, query->out);
    const double spread =
        isinf(student->dof) ? 1 : sqrt(student->dof) / random_chi(query->random, student->dof);
    for (size_t j = 0; j < d; j++)
        query->out[j] = student->normal->mean[j] + spread * query->out[j];
    return QUERY_ANSWERED;
}

static Distribution marginal(const Model *model, const MarginalQuery *query)
{
    const Student *student = model->state;
    return student_distribution(student->normal->mean[query->variable],
                                normal_deviation(student->normal, query->variable), student->dof);
}

const Family student_family = {
    .name = "student",
    .kind = FAMILY_DENSITY,
    .scalars = "dof",
    .vectors = "mean",
    .matrices = "scale",
    .accepts_gaps = true,
    .options = OPTION(prediction, impute),
    .load = load,
    .predict = predict,
    .draw = draw,
    .marginal = marginal,
    .radius = radius,
};
