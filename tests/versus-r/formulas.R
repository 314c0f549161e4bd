# Compares prml with R on seeded random formulas. The commands come from PATH.
# usage: Rscript formulas.R FOLDER COUNT SEED [CASE...]
# A case depends only on the seed and its number. One that fails leaves its files in FOLDER/CASE.

invisible(Sys.setlocale("LC_COLLATE", "C"))

TOLERANCE <- c(linear = 1e-7, terms = 1e-10, lda = 1e-6, logistic = 1e-5, softmax = 1e-3)
SHARES <- c(linear = 62, terms = 14, lda = 10, logistic = 11, softmax = 3)
NEW_ROWS <- 12
ZONES <- c("Z", "+05:30", "-08:00")

pick <- function(choices, ...) choices[[sample.int(length(choices), 1, ...)]]
chance <- function(p) runif(1) < p

# ---- prml's functions, so that R reads the very text that prml does ----

basis <- function(shape) {
    function(x, m, range = base::range(x), width = diff(range) / (m - 1)) {
        centres <- seq(range[1], range[2], length.out = m)
        structure(shape(outer(x, centres, "-") / width), range = range, class = c("placed", "matrix"))
    }
}

# New rows take the range of the fitted ones.
registerS3method("makepredictcall", "placed", function(var, call) {
    call$range <- attr(var, "range")
    call
})

as_written <- function(time, format) as.numeric(format(as.Date(substr(time, 1, 10)), format))

days <- function(time) {
    time <- ifelse(nchar(time) == 10, paste0(time, "T00:00:00Z"), time)
    time <- sub(":(..)$", "\\1", sub("Z$", "+00:00", time))
    as.numeric(as.POSIXct(time, "UTC", format = "%Y-%m-%dT%H:%M:%S%z")) / 86400
}

FUNCTIONS <- list2env(list(
    # prml leaves out a row that lacks a cell, even where the other operand decides.
    `&` = function(a, b) as.logical((a & b) + 0 * (a + b)),
    `|` = function(a, b) as.logical((a | b) + 0 * (a + b)),
    factor = function(x, ref = NULL) base::factor(x, unique(c(ref, sort(x)))),
    poly = function(x, degree) outer(x, seq_len(degree), "^"),
    ns = splines::ns,
    bs = splines::bs,
    gaussian = basis(function(a) exp(-a^2 / 2)),
    sigmoid = basis(plogis),
    tanh = function(x, ...) if (...length()) basis(base::tanh)(x, ...) else base::tanh(x),
    fourier = function(x, m, period) {
        do.call(cbind, lapply(2 * pi * seq_len(m) / period, function(w) cbind(sin(w * x), cos(w * x))))
    },
    days = days,
    year = function(time) as_written(time, "%Y"),
    month = function(time) as_written(time, "%m"),
    weekday = function(time) as_written(time, "%u"),
    hour = function(time) as.numeric(substr(time, 12, 13))
))

# prml's name for the column of `variable` that R marks with `suffix`.
part_name <- function(variable, suffix) {
    whole <- deparse1(variable, backtick = TRUE)
    if (is.name(variable)) return(if (nzchar(suffix)) paste0(whole, "=", suffix) else whole)
    name <- as.character(variable[[1]])
    inner <- deparse1(variable[[2]], backtick = TRUE)
    k <- if (nzchar(suffix)) strtoi(suffix, 10) else 1
    if (name == "I") paste0(if (suffix == "FALSE") "!", inner)
    else if (name %in% c("factor", "cut")) paste0(inner, "=", suffix)
    else if (name == "poly") paste0(inner, if (k > 1) paste0("^", k))
    else if (name == "fourier") sprintf("%s%d(%s)", c("cos", "sin")[k %% 2 + 1], (k + 1) %/% 2, inner)
    else if (length(variable) > 2) sprintf("%s%d(%s)", name, k, inner)
    else whole
}

term_names <- function(design, terms) {
    variables <- as.list(attr(terms, "variables"))[-1]
    labels <- rownames(attr(terms, "factors"))
    mapply(function(column, term) {
        if (term == 0) return("(intercept)")
        used <- attr(terms, "factors")[, term] > 0
        suffixes <- substring(strsplit(column, ":", fixed = TRUE)[[1]], nchar(labels[used]) + 1)
        paste(mapply(part_name, variables[used], suffixes), collapse = "*")
    }, colnames(design), attr(design, "assign"), USE.NAMES = FALSE)
}

# ---- Data ----

draw_rows <- function(n, empty_cells) {
    from <- function(values) sample(values, n, replace = TRUE)
    date <- function() format(as.Date("2018-12-25") + from(0:1500))
    rows <- data.frame(
        x = round(runif(n, 0.5, 5), 3),
        z = round(rnorm(n), 4),
        age = from(1:90),
        `body mass` = round(rgamma(n, 9, 3), 2),
        cyl = from(c(4, 6, 10)),
        site = from(c("north", "east", "South", "west, far")),
        arm = from(c("a", "b")),
        `soil-type` = from(c("clay", "loam", "sand")),
        firm = sprintf("f%d", sample(c(rep_len(1:56, n - 7), 57:60, 98, 98, 99))),
        day = date(),
        stamp = sprintf("%sT%02d:%02d:%02d%s", date(), from(0:23), from(0:59), from(0:59), from(ZONES)),
        check.names = FALSE
    )
    if (empty_cells) {
        rows$arm[rows$site == pick(unique(rows$site))] <- pick(c("a", "b"))
        rows$cyl[rows$site == pick(unique(rows$site)) & rows$cyl == 6] <- pick(c(4, 10))
    }
    rows$height <- c(north = 1.5, east = 4, South = 2.25, `west, far` = 7)[rows$site]
    rows$staff <- sqrt(as.numeric(substring(rows$firm, 2)))
    signal <- sin(rows$x) + 0.5 * rows$z + 0.4 * (rows$site == "east") + rows$age / 90
    rows$y <- round(exp(1 + 0.3 * signal + rnorm(n, sd = 0.3)), 4)
    rows$y2 <- round(signal + rnorm(n), 4)
    rows$label <- ifelse(0.6 * signal + rlogis(n) > 0.3, "yes", "no")
    rows$class <- c("p", "q", "r")[findInterval(0.6 * signal + rlogis(n), c(-0.4, 1)) + 1]
    rows
}

# These keep levels that the fit has seen. The first two lie outside the range of the numbers.
draw_new_rows <- function(rows) {
    new <- rows[sample.int(nrow(rows), NEW_ROWS), ]
    new$x <- c(0.2, 6, round(runif(NEW_ROWS - 2, 0.5, 5), 3))
    new$z <- c(4.5, -4.5, round(rnorm(NEW_ROWS - 2), 4))
    new$age[1:2] <- c(97, 0.5)
    new
}

# ---- Formulas ----

# The ways to use each column. A formula takes each list at most once, so that no two terms share a name.
USES <- list(
    x = expression(
        x, x, x, log(x), log2(x), log10(x), log1p(x), sqrt(x), I(x^2), I(1 / x), I(x > 3), poly(x, 1),
        poly(x, 2), poly(x, 3), poly(log(x), 2), ns(x, 1), ns(x, 3), ns(x, df = 4), ns(log(x), 2), bs(x, 4),
        bs(x, df = 5), ns(x, knots = c(2, 3)), ns(x, knots = c(2, 3.5), Boundary.knots = c(1, 4.5)),
        bs(x, knots = c(2.5), Boundary.knots = c(0, 5.5)), gaussian(x, 3), gaussian(x, 4, range = c(0, 5)),
        sigmoid(x, 3, width = 0.5), tanh(x, 2, range = c(1, 4), width = 0.7), fourier(x, 2, 6)
    ),
    z = expression(
        z, z, z, exp(z), abs(z), sin(z), cos(z), tanh(z), I(z^3), I(-z^2), I(2^-z), I(z <= 0.5), poly(z, 2),
        log(abs(z) + 1), ns(z, 2), bs(z, 3), ns(z, 3, Boundary.knots = c(-2, 2)), tanh(z, 3),
        gaussian(z, 3, range = c(-2, 2), width = 1.5), sigmoid(z, 2, range = c(-1, 1)),
        fourier(z, 1, period = 7)
    ),
    age = expression(
        age, cut(age, c(0, 18, 65, Inf)), cut(age, c(-Inf, 40.5, 100)), I(age >= 18), poly(age, 2),
        ns(age, 4), bs(age, knots = c(30, 60))
    ),
    mass = expression(`body mass`, log(`body mass`), poly(`body mass`, 2)),
    mixed = expression(
        I(x * z + 1), I(x - z - age / 10), I((x + z) / 2), I(x / (1 + z^2)), I(x > 2 & z < 0), I(!(z > 0)),
        I(x < 1 | z > 0 & age != 30), I(site == "north"), I(arm != "a" | cyl == 6), I((x > 2) * (x - 2))
    ),
    cyl = expression(cyl, factor(cyl), factor(cyl), factor(cyl, ref = "6")),
    site = expression(site, site, site, factor(site), factor(site, ref = "north")),
    arm = expression(arm, arm, factor(arm, ref = "b")),
    soil = expression(`soil-type`),
    height = expression(height),
    time = expression(
        days(day), days(stamp), year(day), year(stamp), month(stamp), weekday(day), weekday(stamp),
        hour(stamp), factor(year(day)), factor(weekday(stamp)), factor(month(day)),
        fourier(days(day), 1, 365.25)
    )
)
USE_SHARES <- c(
    x = 6, z = 4, age = 2, mass = 1, mixed = 2, cyl = 3, site = 5, arm = 3, soil = 1, height = 1, time = 2
)
PLAIN_COLUMNS <- c("x", "z", "body mass", "cyl", "site", "arm", "soil-type", "height")
DOTS <- c(".", ".", ". - z", ".^2", ". + log(x)", ". + x:z", "x * .", "(. - x)^2", ". - x + poly(x, 2)")
TARGETS <- c("y", "y", "y", "y2", "log(y)", "sqrt(y)", "I(y / 2 - y2)", "cbind(y, y2)", "cbind(log(y), y2)")
OFFSETS <- c("offset(z)", "offset(log(x))", "offset(age / 100)", "offset(z) + offset(0.1 * x)")
INTERCEPTS <- c("0 + %s", "%s - 1", "%s + 0", "-1 + %s", "0 + %s", "%s - 1", "1 + %s", "0 + %s + 1")

# The first cases of every run are these linear ones, which chance would seldom give.
CHOSEN <- c(
    "1", "height + site", "site + height", "x + height + site + z", "0 + height + site", "height * site",
    "site:arm", "0 + site:arm", "site * arm", "x:site", "site + x:site", "x + x:site", "0 + x:site + arm",
    "0 + site + arm", "site / x", "site / arm / x", "(site + arm) / x", "x %in% site", "arm:site + site",
    "x:site:arm + x:site", "site * arm * factor(cyl) - site:arm", "(x + z + site)^3 - x:z",
    "x + x + z:x + x:z", "x + I(x^2) + log(x)", "x + poly(x, 3)", "x + ns(x, 3)", "x + z + I(x + z) + age",
    "cyl + factor(cyl)", "factor(cyl) + cyl", "0 + factor(cyl) + cyl", "ns(x, 2):ns(z, 2)", "x + firm",
    "0 + firm + x + site", "staff + firm * x", "firm * x + staff", "staff * x + firm * x", "firm * z * x",
    "0 + staff + firm / z", "staff * arm + firm * arm", "firm:arm + staff + z", "staff:z + site + firm:z",
    "height + staff + site + firm * poly(z, 2)", "x:I(z > 0)", "I(z > 0) / x", "0 + I(z > 0) + site",
    "I(z > 0):I(x < 2 | age > 70)", "site:I(!(z > 0))"
)

combine <- function(parts) {
    if (length(parts) == 1) return(parts[[1]])
    if (length(parts) <= 3 && chance(0.12)) {
        return(call("^", Reduce(function(a, b) call("+", a, b), parts), pick(c(2, 2, 3))))
    }
    left <- seq_len(sample.int(length(parts) - 1, 1))
    operator <- pick(c("+", "*", ":", "/", "%in%"), prob = c(2 * length(parts), 3, 2, 1, 0.5))
    call(operator, combine(parts[left]), combine(parts[-left]))
}

# A variable may come again in another term, and a term may be taken away.
draw_terms <- function() {
    parts <- lapply(sample(USES, pick(c(1, 2, 2, 3, 3, 3, 4, 5)), prob = USE_SHARES), pick)
    some <- function() sample(parts, min(length(parts), pick(1:2)))
    terms <- combine(parts)
    if (chance(0.25)) terms <- call("+", terms, combine(some()))
    if (chance(0.15)) terms <- call("-", terms, Reduce(function(a, b) call(":", a, b), some()))
    deparse1(terms, backtick = TRUE)
}

draw_formula <- function(kind) {
    terms <- if (chance(0.08)) pick(DOTS) else draw_terms()
    if (kind %in% c("linear", "logistic") && chance(0.12)) terms <- paste(terms, "+", pick(OFFSETS))
    if (kind != "lda" && chance(0.3)) terms <- sprintf(pick(INTERCEPTS), terms)
    target <- switch(kind, linear = pick(TARGETS), logistic = "label", terms = "", "class")
    text <- trimws(paste(target, "~", terms))
    if (chance(0.2) && !grepl("`", text)) gsub(" ", "", text) else text
}

needs_range <- function(terms) {
    any(vapply(as.list(attr(terms, "variables"))[-1], function(variable) {
        name <- if (is.call(variable) && length(variable) > 2) as.character(variable[[1]]) else ""
        if (name %in% c("ns", "bs")) !all(c("knots", "Boundary.knots") %in% names(variable))
        else name %in% c("gaussian", "sigmoid", "tanh") && !"range" %in% names(variable)
    }, TRUE))
}

# ---- Cases ----

# The columns that R keeps. NULL if rounding could decide that, or could spoil the comparison.
kept_columns <- function(design) {
    kept <- lapply(c(1e-4, 1e-11), function(tol) with(qr(design, tol = tol), pivot[seq_len(rank)]))
    if (!identical(kept[[1]], kept[[2]]) || !length(kept[[1]])) return(NULL)
    columns <- design[, kept[[1]], drop = FALSE]
    if (kappa(sweep(columns, 2, sqrt(colSums(columns^2)), "/"), exact = TRUE) < 1e5) kept[[1]]
}

# A formula with its data. `copies` has each row as often as its weight says. NULL if it is unfit for a test.
draw_case <- function(kind, text) {
    formula <- as.formula(text, FUNCTIONS)
    columns <- all.vars(formula)
    n <- if ("firm" %in% columns) 900 else if (kind %in% c("linear", "terms")) pick(80:250) else pick(300:500)
    rows <- draw_rows(n, empty_cells = chance(0.3))
    # In sorted rows, the reference level first appears in the last shard.
    if (chance(0.3)) rows <- rows[order(rows$site, decreasing = TRUE), ]
    rownames(rows) <- NULL
    weights <- if (kind != "terms" && chance(0.2)) sample(0:3, n, replace = TRUE, prob = c(1, 8, 4, 2))
    copied <- rep(seq_len(n), if (is.null(weights)) 1 else weights)
    new <- draw_new_rows(rows[copied, ])
    if ("." %in% columns) rows <- rows[names(rows) %in% c(columns, "x", "z", sample(PLAIN_COLUMNS, 2))]

    terms <- terms(formula, data = rows)
    factors <- attr(terms, "factors")
    if (!length(factors) && (kind != "linear" || !attr(terms, "intercept"))) return(NULL)
    # R also drops a row for a cell of a term that was taken away, and places knots before it drops rows.
    all_used <- length(factors) && sum(rowSums(factors) == 0) == 1 + length(attr(terms, "offset"))
    if (kind != "terms" && all_used && !needs_range(terms) && chance(0.15)) {
        for (column in setdiff(all.vars(formula[[3]]), ".")) rows[sample.int(n, 3), column] <- NA
    }

    copies <- rows[copied, , drop = FALSE]
    frame <- model.frame(terms, copies, drop.unused.levels = TRUE)
    design <- model.matrix(terms, frame)
    if (!"firm" %in% columns && ncol(design) > min(60, n / if (kind %in% c("linear", "terms")) 2 else 15)) {
        return(NULL)
    }
    kept <- kept_columns(design)
    if (is.null(kept)) return(NULL)
    new_frame <- model.frame(delete.response(terms(frame)), new, xlev = .getXlevels(terms, frame))
    list(
        kind = kind, text = text, formula = formula, rows = rows, weights = weights, copies = copies,
        new = new[setdiff(names(rows), if (kind != "terms") all.vars(formula[[2]]))],
        frame = frame, design = design, new_design = model.matrix(terms(new_frame), new_frame),
        kept = kept, names = term_names(design, terms), row_index = chance(0.15),
        sharded = kind %in% c("linear", "lda") && !needs_range(terms) && chance(0.3)
    )
}

# ---- What R expects: figures of the model, and columns of the predictions ----

# A figure is held to the tolerance of its own size plus `scale`.
figure <- function(values, scale = 0) list(values = unname(values), scale = unname(scale))

estimates <- function(case, fits) {
    stopifnot(identical(unname(which(!is.na(coef(fits[[1]])))), case$kept))
    table <- do.call(rbind, lapply(fits, function(fit) coef(summary(fit))))
    list(coefficient = figure(table[, 1], table[, 2]), std_error = figure(table[, 2]))
}

expect_linear <- function(case) {
    left <- case$formula[[2]]
    targets <- if (is.call(left) && left[[1]] == "cbind") as.list(left)[-1] else list(left)
    fits <- lapply(targets, function(target) {
        formula <- case$formula
        formula[[2]] <- target
        lm(formula, case$copies[setdiff(names(case$copies), setdiff(all.vars(left), all.vars(target)))])
    })
    n <- nobs(fits[[1]])
    noise <- crossprod(sapply(fits, residuals)) / n
    joint <- -n / 2 * (log(det(2 * pi * noise)) + length(fits))
    bands <- lapply(fits, predict, case$new, interval = "prediction", level = 0.9)
    band <- function(column) figure(unlist(lapply(bands, function(b) b[, column])), sqrt(max(noise)))
    list(
        terms = rep(case$names[case$kept], length(fits)),
        model = c(estimates(case, fits), list(
            n = figure(n),
            rank = figure(fits[[1]]$rank),
            residual_dof = figure(fits[[1]]$df.residual),
            residual_sd = figure(sapply(fits, sigma)),
            r_squared = figure(sapply(fits, function(fit) summary(fit)$r.squared), 1),
            log_likelihood = figure(if (length(fits) == 1) c(logLik(fits[[1]])) else joint, 1)
        )),
        columns = list(predicted = band("fit"), lower = band("lwr"), upper = band("upr"))
    )
}

expect_logistic <- function(case) {
    copies <- case$copies
    copies$label <- as.numeric(copies$label == "yes")
    fit <- glm(case$formula, binomial, copies)
    if (!fit$converged || max(abs(fit$linear.predictors)) > 10) return(NULL)
    # R's standard errors are one step behind its estimates.
    fit <- glm(case$formula, binomial, copies, start = replace(coef(fit), is.na(coef(fit)), 0))
    if (!identical(unname(which(!is.na(coef(fit)))), case$kept)) return(NULL)
    list(
        terms = case$names[case$kept],
        model = c(estimates(case, list(fit)), list(log_likelihood = figure(c(logLik(fit))))),
        columns = list(p_yes = figure(predict(fit, case$new, type = "response"), 1))
    )
}

expect_softmax <- function(case) {
    # Orthonormal columns give the same model, and let nnet's optimiser reach its maximum.
    turn <- solve(qr.R(qr(case$design[, case$kept, drop = FALSE]))) * sqrt(nrow(case$design))
    turned <- function(design) data.frame(unname(design[, case$kept, drop = FALSE] %*% turn))
    data <- cbind(turned(case$design), class = factor(model.response(case$frame)))
    fit <- nnet::multinom(class ~ 0 + ., data, reltol = 1e-15, maxit = 1000, trace = FALSE)
    if (min(fitted(fit)) < 1e-3) return(NULL)
    list(
        terms = rep(case$names[case$kept], 2),
        model = list(log_likelihood = figure(c(logLik(fit)))),
        columns = list(p = figure(c(predict(fit, turned(case$new_design), type = "probs")), 1))
    )
}

expect_lda <- function(case) {
    used <- case$kept[-1]
    if (!length(used)) return(NULL)
    fit <- MASS::lda(case$design[, used, drop = FALSE], model.response(case$frame), tol = 1e-9)
    list(columns = list(p = figure(c(predict(fit, case$new_design[, used, drop = FALSE])$posterior), 1)))
}

# A case with R's results. Formulas are drawn until one is fit for a test.
solved_case <- function(number, seed) {
    set.seed((seed * 100003 + number) %% .Machine$integer.max)
    chosen <- number <= length(CHOSEN)
    kind <- if (chosen) "linear" else pick(names(SHARES), prob = SHARES)
    expect <- switch(kind,
        linear = expect_linear, logistic = expect_logistic, softmax = expect_softmax, lda = expect_lda,
        terms = function(case) list()
    )
    for (attempt in 1:200) {
        case <- draw_case(kind, if (chosen) paste("y ~", CHOSEN[number]) else draw_formula(kind))
        expected <- if (!is.null(case)) expect(case)
        if (!is.null(expected)) return(c(case, list(expected = expected)))
    }
    stop("case ", number, " found no formula that is fit for a test")
}

# ---- Running prml ----

differ <- function(command, ...) {
    stop(errorCondition(paste0("$ ", command, "\n    ", ...), class = "difference"))
}

# The table that a command writes, as text.
run <- function(command, file) {
    command <- paste(command, ">", file)
    status <- system(sprintf("{ %s; } 2> errors", command), timeout = 120)
    if (status != 0) differ(command, "status ", status, ": ", tail(readLines("errors"), 1))
    table <- tryCatch(
        read.csv(file, colClasses = "character", check.names = FALSE, na.strings = NULL, row.names = NULL),
        error = function(e) differ(command, "not CSV: ", conditionMessage(e))
    )
    list(command = command, table = table)
}

same_names <- function(case, command, expected, actual) {
    # How an expression in I() is bracketed or quoted within a name is left open.
    ignored <- if (grepl("I(", case$text, fixed = TRUE)) "[` ()\"]" else "[` ]"
    at <- seq_len(max(length(expected), length(actual)))
    same <- gsub(ignored, "", expected)[at] == gsub(ignored, "", actual)[at]
    first <- which(is.na(same) | !same)[1]
    if (is.na(first)) return()
    differ(command, sprintf(
        "term %d: R has %s (of %d), prml %s (of %d)",
        first, expected[first], length(expected), actual[first], length(actual)
    ))
}

same_values <- function(case, command, what, expected, cells, labels = seq_along(cells)) {
    values <- expected$values
    if (length(cells) != length(values)) {
        differ(command, what, ": R has ", length(values), " values, prml ", length(cells))
    }
    close <- abs(as.numeric(cells) - values) <= TOLERANCE[[case$kind]] * (abs(values) + expected$scale)
    first <- which(is.na(close) | !close)[1]
    if (is.na(first)) return()
    place <- sprintf("%s [%s]", what, labels[first])
    differ(command, sprintf("%s: R has %.15g, prml '%s'", place, values[first], cells[first]))
}

check_design <- function(case, command, design) {
    result <- run(command, "terms.csv")
    columns <- which(case$names != "(intercept)")
    same_names(case, result$command, case$names[columns], names(result$table))
    for (at in seq_along(columns)) {
        values <- design[, columns[at]]
        expected <- figure(values, max(abs(values), 1e-3))
        same_values(case, result$command, case$names[columns[at]], expected, result$table[[at]])
    }
}

write_rows <- function(case) {
    rows <- case$rows
    rows$w <- case$weights
    write <- function(rows, file) write.csv(rows, file, row.names = case$row_index, na = "")
    write(rows, "data.csv")
    write(case$new, "new.csv")
    shard <- cut(seq_len(nrow(rows)), 3, labels = FALSE)
    if (case$sharded) for (at in 1:3) write(rows[shard == at, , drop = FALSE], sprintf("shard%d.csv", at))
}

fit_command <- function(case) {
    program <- switch(case$kind, linear = "prml-fit linear", lda = "prml-lda --unbiased", "prml-fit logistic")
    fit <- paste0(program, " -f ", shQuote(case$text), if (!is.null(case$weights)) " -w w")
    if (!case$sharded) return(paste(fit, "data.csv"))
    sprintf("for i in 1 2 3; do %s --partial shard$i.csv; done > parts && prml-merge parts", fit)
}

check_fit <- function(case) {
    fit <- run(fit_command(case), "model")
    rows <- function(parameter) fit$table[fit$table$parameter == parameter, ]
    same_values(case, fit$command, "format", figure(2), rows("format")$value)
    if (case$kind != "lda") same_names(case, fit$command, case$expected$terms, rows("coefficient")$row)
    for (name in names(case$expected$model)) {
        same_values(case, fit$command, name, case$expected$model[[name]], rows(name)$value, rows(name)$row)
    }

    interval <- if (case$kind == "linear") " --interval 0.9"
    predicted <- run(paste0("prml-fit --predict model --bare", interval, " new.csv"), "predicted.csv")
    for (name in names(case$expected$columns)) {
        cells <- unlist(predicted$table[grep(sprintf("^%s(_|$)", name), names(predicted$table))])
        same_values(case, predicted$command, name, case$expected$columns[[name]], cells)
    }

    full_rank <- length(case$kept) == ncol(case$design)
    if (case$kind == "linear" && full_rank && length(case$kept) > 1 && is.null(model.offset(case$frame))) {
        check_design(case, "prml-terms --model model --bare new.csv", case$new_design)
    }
}

# Whether prml agrees with R. If not, this prints the first difference and keeps the files.
passes <- function(number, seed, folder) {
    case <- solved_case(number, seed)
    folder <- file.path(folder, number)
    unlink(folder, recursive = TRUE)
    dir.create(folder, recursive = TRUE)
    home <- setwd(folder)
    write_rows(case)
    found <- tryCatch({
        if (case$kind != "terms") check_fit(case)
        else check_design(case, paste("prml-terms --bare", shQuote(case$text), "data.csv"), case$design)
        NULL
    }, difference = conditionMessage)
    setwd(home)
    if (is.null(found)) unlink(folder, recursive = TRUE)
    else cat(sprintf("FAILED %d: %s\n    %s\n", number, case$text, found))
    is.null(found)
}

main <- function(arguments) {
    numbers <- strtoi(arguments[-1], 10)
    if (length(numbers) < 2 || anyNA(numbers)) stop("usage: Rscript formulas.R FOLDER COUNT SEED [CASE...]")
    cases <- if (length(numbers) > 2) numbers[-(1:2)] else seq_len(numbers[1])
    # R warns of what is tested on purpose: splines past their knots, and aliased terms.
    failed <- sum(!suppressWarnings(vapply(cases, passes, TRUE, numbers[2], arguments[1])))
    cat(sprintf("%d formulas, %d failed\n", length(cases), failed))
    if (failed) cat(sprintf("The files of each failure are in %s/NUMBER.\n", arguments[1]))
    quit(status = as.integer(failed > 0))
}

if (sys.nframe() == 0) main(commandArgs(trailingOnly = TRUE))
