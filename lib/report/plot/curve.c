/*
 * Only a formula can make a curve jump. To find out, an interval is halved again and again, and the half with
 * the greater change is kept. On a continuous curve that change soon dwindles. Across a step it stays, and
 * towards a pole it grows.
 */
#include "report/plot/curve.h"

enum { HALVINGS = 24, DWINDLED = 16 };

/* A change of this share of the value may be rounding. */
#define ROUNDING 1e-9

const double *curve_at(const Curve *curve, double x)
{
    return scene_predict_near(curve->scene, curve->subject, &x, curve->labels);
}

bool curve_breaks(const Curve *curve, double from, double to)
{
    if (!model_has_formula(scene_model(curve->scene, curve->subject)))
        return false;
    double left = curve_at(curve, from)[curve->output];
    double right = curve_at(curve, to)[curve->output];
    double greatest = 0;
    for (size_t i = 0; i < HALVINGS; i++) {
        const double change = fabs(right - left);
        greatest = fmax(greatest, change);
        if (change <= greatest / DWINDLED || change <= ROUNDING * fabs(left))
            return false;
        const double middle = (from + to) / 2, value = curve_at(curve, middle)[curve->output];
        if (!isfinite(value))
            return true;
        if (fabs(value - left) > fabs(right - value)) {
            to = middle;
            right = value;
        } else {
            from = middle;
            left = value;
        }
    }
    return true;
}
