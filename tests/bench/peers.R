# peers.R JOB FILE: the jobs that R's packages do fastest.
arguments <- commandArgs(trailingOnly = TRUE)
data.table::setDTthreads(0)
rows <- data.table::fread(arguments[2])

regress <- function(effects, errors) {
    fixest::setFixest_nthreads(0)
    fixest::feols(as.formula(paste("y ~ x0 + x1 + x2 + x3 + x4 |", effects)), rows, vcov = errors)
}

choose_lasso <- function(family) {
    glmnet::cv.glmnet(as.matrix(rows[, setdiff(names(rows), "y"), with = FALSE]), rows$y, family = family)
}

print(switch(arguments[1],
    factors = regress("kind + region + model", "iid"),
    absorb = regress("firm + week", ~firm),
    lasso = choose_lasso("gaussian"),
    logistic_lasso = choose_lasso("binomial")
))
