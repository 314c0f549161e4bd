# Compares robust errors, absorbed effects, intervals and residuals with lm, glm, sandwich and fixest, on seeded random
# panels. The prml commands must be on PATH.
#
#     Rscript inference.R FOLDER COUNT SEED [CASE...]
suppressPackageStartupMessages({
    library(fixest)
    library(sandwich)
})
setFixest_notes(FALSE)
arguments <- commandArgs(TRUE)
dir.create(arguments[1], showWarnings = FALSE, recursive = TRUE)
setwd(arguments[1])
cases <- if (length(arguments) > 3) as.integer(arguments[-(1:3)]) else seq_len(as.integer(arguments[2]))

pick <- function(...) {
    choices <- list(...)
    choices[[sample.int(length(choices), 1)]]
}

# Firms lie within states. In some panels the weeks of one half of the firms never meet those of the other.
make_panel <- function() {
    n <- pick(80, 400, 400, 3000, 20000)
    firms <- pick(8, n / 10, n / 3)
    firm <- ceiling(firms * runif(n)^2)
    week <- sample.int(pick(4, 12), n, TRUE) + pick(0, 0, 20) * (firm %% 2)
    d <- data.frame(firm = paste0("f", firm), week = week, state = paste0("s", firm %% 5),
                    shift = sample(c("day", "late", "night"), n, TRUE), kind = sample(c("a:b", "a", "b"), n, TRUE),
                    x = rnorm(n) + sin(firm), z = pick(0, 50) + runif(n), size = cos(firm),
                    w = rexp(n) + 0.1, copies = sample.int(3, n, TRUE), trials = sample.int(9, n, TRUE))
    score <- 0.3 * d$x + 0.3 * sin(3 * firm) + 0.2 * cos(week) + 0.2 * (d$shift == "day")
    d$y <- pick(0, 1000) + score + rnorm(n) * (1 + abs(d$x))
    d$count <- rnbinom(n, mu = exp(1 + score), size = 3)
    d$amount <- rgamma(n, 3) * exp(score) / 3
    d$won <- rbinom(n, d$trials, plogis(score))
    d$sold <- rbinom(n, 1, plogis(score))
    write.csv(d, "data.csv", row.names = FALSE)
    read.csv("data.csv")
}

run <- function(command) {
    status <- system(paste0("bash -o pipefail -c ", shQuote(paste(command, "> out.csv 2> err.txt"))))
    if (status != 0) stop(command, ": ", paste(readLines("err.txt"), collapse = " "))
    read.csv("out.csv", check.names = FALSE, colClasses = "character")
}

agree <- function(what, ours, theirs, tolerance) {
    ours <- as.numeric(ours)
    theirs <- as.numeric(theirs)
    known <- is.finite(theirs)
    scale <- pmax(abs(theirs), 1e-3 * max(abs(theirs[known]), 1e-6))
    if (length(ours) != length(theirs) || !isTRUE(all((abs(ours - theirs) <= tolerance * scale)[known])))
        stop(what, ": ", toString(head(signif(ours, 9))), " against ", toString(head(signif(theirs, 9))))
}

rows_of <- function(model, parameter) model$value[model$parameter == parameter]

choose_case <- function() {
    kind <- pick("linear", "absorbed", "absorbed", "glm")
    case <- list(kind = kind, target = "y", command = "linear", family = gaussian(),
                 terms = pick("x", "x + z", "x * z", "x + I(x^2) + shift", "x * shift"),
                 weights = pick("", "", "precision", "copies", "both"),
                 errors = pick("classical", "hc0", "hc1", "hc3", "firm", "firm", "state", "firm,week", "state,kind", "shift,firm"))
    if (kind == "absorbed") {
        case$effects <- pick("firm", "firm", "week + firm", "firm + week", "firm + week + kind", "state:kind + week")
        case$terms <- pick(case$terms, case$terms, "x * size")
        if (grepl("+", case$effects, fixed = TRUE) && case$errors == "hc3") case$errors <- "hc1"
    }
    if (kind == "glm") {
        case[c("target", "command", "family")] <- pick(
            list("count", "glm --family poisson", poisson()), list("sold", "logistic", binomial()),
            list("sold", "logistic --link probit", binomial("probit")),
            list("amount", "glm --family gamma --link log", Gamma("log")),
            list("won", "glm --family binomial --trials trials", binomial()))
    }
    case$clustered <- !case$errors %in% c("classical", "hc0", "hc1", "hc3")
    case$formula <- paste(case$target, "~", case$terms, if (kind == "absorbed") paste("|", case$effects))
    case$fit <- paste("prml-fit", case$command, "-f", shQuote(case$formula),
                      if (case$weights %in% c("precision", "both")) "--precision-weights w",
                      if (case$weights %in% c("copies", "both")) "-w copies")
    case$flags <- paste(if (case$clustered) "--cluster" else "--errors", case$errors)
    case
}

# With absorbed effects, R's own fit is that on their indicators.
fit_in_r <- function(case, d) {
    target <- if (case$target == "won") "cbind(won, trials - won)" else case$target
    effects <- if (case$kind == "absorbed") paste(gsub("week", "factor(week)", case$effects), "+")
    formula <- as.formula(paste(target, "~", effects, case$terms))
    if (case$kind != "glm") return(lm(terms(formula, keep.order = case$kind == "absorbed"), d, weights = prior))
    suppressWarnings(glm(formula, case$family, d, weights = prior, control = list(epsilon = 1e-14, maxit = 200)))
}

fit_in_fixest <- function(case, d) {
    d$share <- d$won / d$trials
    if (case$target == "won") d$prior <- d$prior * d$trials
    formula <- as.formula(gsub(":", "^", sub("^won", "share", case$formula), fixed = TRUE))
    vcov <- if (case$clustered) as.formula(paste("~", sub(",", "+", case$errors))) else
        if (case$errors == "classical") "iid" else "hetero"
    ssc <- if (case$errors == "hc0") ssc(K.adj = FALSE) else ssc()
    suppressMessages(suppressWarnings(if (case$kind == "glm")
        feglm(formula, d, case$family, weights = ~prior, vcov = vcov, glm.tol = 1e-12, glm.iter = 200) else
        feols(formula, d, weights = ~prior, vcov = vcov, ssc = ssc, fixef.rm = "none", fixef.tol = 1e-11)))
}

# The covariance of the coefficients, and the degrees of freedom of their tests.
reference_errors <- function(case, d, fit) {
    dof <- if (case$kind == "glm" && case$target != "amount") Inf else fit$df.residual
    if (case$clustered || (case$kind == "absorbed" && case$errors != "hc3")) {
        theirs <- fit_in_fixest(case, d)
        return(list(covariance = vcov(theirs), dof = if (is.finite(dof)) degrees_freedom(theirs, "t") else Inf))
    }
    covariance <- if (case$errors == "classical") vcov(fit) else suppressWarnings(vcovHC(fit, toupper(case$errors)))
    list(covariance = covariance, dof = dof)
}

check_figures <- function(case, model, fit, tolerance) {
    figures <- summary(fit)
    if (!any(as.numeric(rows_of(model, "connected_sets")) > 1) && !grepl("kind", case$formula)) {
        agree("parameters", rows_of(model, "parameters"), attr(logLik(fit), "df"), 0)
        if (case$kind != "glm")
            agree("F", c(rows_of(model, "adjusted_r_squared"), rows_of(model, "f_statistic")),
                  c(figures$adj.r.squared, figures$fstatistic[1]), tolerance)
        # R rounds a binomial's weighted counts.
        if (case$family$family != "binomial" || all(weights(fit) %% 1 == 0))
            agree("criteria", c(rows_of(model, "aic"), rows_of(model, "bic")), c(AIC(fit), BIC(fit)), tolerance)
    }
}

check_predictions <- function(case, d, fit, errors, tolerance) {
    lone <- case$kind != "absorbed" || !grepl("+", case$effects, fixed = TRUE)
    has_interval <- lone && (case$kind != "absorbed" || case$errors == "classical")
    ours <- run(paste("prml-fit --predict fit.model --residuals --bare data.csv", if (has_interval) "--confidence 0.9"))[d$row, ]
    if (any(grepl("cannot be estimated", readLines("err.txt")))) stop("a fitted row cannot be estimated")
    agree("residual", ours$residual, residuals(fit, if (case$kind == "glm") "deviance" else "response"), tolerance)
    if (!lone) return()
    free <- hatvalues(fit) < 1 - 1e-8
    agree("leverage", ours$leverage, hatvalues(fit), tolerance)
    agree("std_residual", ours$std_residual[free], rstandard(fit)[free], tolerance)
    agree("cook", ours$cook[free], cooks.distance(fit)[free], tolerance)
    if (!has_interval) return()
    x <- model.matrix(fit)[, !is.na(coef(fit))]
    covariance <- if (case$kind == "absorbed") vcov(fit, complete = FALSE) else errors$covariance
    reach <- qt(0.95, errors$dof) * sqrt(rowSums((x %*% covariance) * x))
    agree("mean_upper", ours$mean_upper, case$family$linkinv(x %*% na.omit(coef(fit)) + reach), 10 * tolerance)
}

check_shards <- function(case, model, tolerance) {
    system("head -n 1 data.csv | tee a.csv b.csv > c.csv; awk 'NR > 1 { print >> substr(\"abc\", NR % 3 + 1, 1) \".csv\" }' data.csv")
    round <- function(flags) paste("for s in a b c; do", case$fit, flags, "--partial $s.csv; done 2> err.txt | prml-merge")
    run(if (case$kind == "glm") paste(case$fit, "data.csv") else round(""))
    file.copy("out.csv", "first.model", TRUE)
    merged <- run(if (case$errors == "classical") "cat first.model" else round(paste(case$flags, "--init first.model")))
    for (parameter in c("coefficient", "std_error", "p_value", "aic"))
        agree(paste("merged", parameter), rows_of(merged, parameter), rows_of(model, parameter), tolerance)
}

check <- function(case, d) {
    d$row <- seq_len(nrow(d))
    d$prior <- if (case$weights %in% c("precision", "both")) d$w else 1
    if (case$weights %in% c("copies", "both")) d <- d[rep(d$row, d$copies), ]
    tolerance <- if (case$kind == "glm") 2e-5 else 1e-6
    model <- run(paste(case$fit, case$flags, pick("", "--memory 1K"), "data.csv"))
    file.copy("out.csv", "fit.model", TRUE)
    small <- case$kind != "absorbed" || length(unique(d$firm)) < 400
    if (!small && case$errors == "hc3") return()
    fit <- if (small) fit_in_r(case, d) else list(df.residual = 1)
    errors <- reference_errors(case, d, fit)
    estimates <- na.omit(if (case$kind == "absorbed") coef(fit_in_fixest(case, d)) else coef(fit))
    deviations <- sqrt(diag(errors$covariance))[names(estimates)]
    deviations[deviations < 2e-8] <- NA # fixest's stand-in for a negative variance
    agree("coefficient", rows_of(model, "coefficient"), estimates, tolerance)
    agree("std_error", rows_of(model, "std_error"), deviations, 10 * tolerance)
    agree("p_value", rows_of(model, "p_value"), 2 * pt(-abs(estimates / deviations), errors$dof), 100 * tolerance)
    if (case$kind == "absorbed")
        agree("within", rows_of(model, "within_r_squared"), r2(fit_in_fixest(case, d), "wr2"), tolerance)
    if (small) {
        check_figures(case, model, fit, tolerance)
        check_predictions(case, d, fit, errors, tolerance)
    }
    if (case$kind != "absorbed" || !grepl("+", case$effects, fixed = TRUE)) check_shards(case, model, tolerance)
}

failures <- 0
for (number in cases) {
    set.seed(as.integer(arguments[3]) * 100000 + number)
    d <- make_panel()
    case <- choose_case()
    tryCatch(check(case, d), error = function(problem) {
        failures <<- failures + 1
        cat("case ", number, " (", nrow(d), " rows): ", case$fit, " ", case$flags, "\n    ", conditionMessage(problem), "\n", sep = "")
    })
}
cat(length(cases), "cases,", failures, "failed\n")
quit(status = failures > 0)
