"""Single commands: dialects, hand-written models, bad usage, bad data, and options that do nothing."""

from collections.abc import Iterator

from case import Case

LINEAR = "prml-fit linear -y y -x x,z"
PREDICT = f"{LINEAR} regression.csv | prml-fit --predict -"
LDA = "prml-lda -y class -x x,z"

# Each filter turns regression.csv into the input of a fit and of its predictions, with these options.
DIALECTS = {
    "tabs": ("tr , '\\t'", ""),
    "spaces": ("tr , ' '", "-d space"),
    "decimal-comma": ("tr ,. ';,'", "--decimal-comma"),
    "quoted": ("sed 's/[^,]*/\"&\"/g; s/$/\\r/'", ""),
    "gzip": ("gzip", ""),
    "title": ("sed '1i A title'", "--skip 1"),
    "comment": ("sed '1i # A comment'", ""),
    "row-names": ("awk '{ print (NR > 1 ? NR : \"\") \",\" $0 }'", ""),
    "names": ("cut -d, -f1,2,7,11 | sed 1d", "--names x,z,site,y"),
    "renamed": ("cut -d, -f2,3,7,11", "--header --names x,z,site,y"),
    "missing": ("sed 's/,north,/,-,/'", "--na -"),
    "odd-names": ("sed 's/,north,/,\"a,b=c*d\",/; s/,east,/,(x^2),/'", ""),
}
HAND_WRITTEN = {
    "linear": "coefficient,y,(intercept),,1 coefficient,y,x,,2 coefficient,y,x^2,,-0.5 coefficient,y,x*z,,3 "
              "coefficient,y,site=north,,4 coefficient,y,site=south,,1 noise_covariance,,y,y,2",
    "logistic": "baseline,no,,, coefficient,yes,(intercept),,-1 coefficient,yes,x,,0.5",
    "linear-posterior": "coefficient,y,(intercept),,1 coefficient,y,x,,2 alpha,,,,2 beta,,,,4 "
                        "covariance,,(intercept),(intercept),2 covariance,,x,x,0.5",
    "lda": "prior,a,,,0.4 prior,b,,,0.6 mean,a,x,,1 mean,b,x,,3 covariance,,x,x,2",
    "least-squares": "coefficient,a,(intercept),,1 coefficient,a,x,,-0.3 coefficient,b,(intercept),,0 "
                     "coefficient,b,x,,0.3",
    "mixture": "proportion,1,,,0.3 proportion,2,,,0.7 mean,1,x,,1 mean,2,x,,3 covariance,1,x,x,1 "
               "covariance,2,x,x,2",
}
WRITING = {
    "digits": f"{PREDICT} --digits 4 --prefix new_ regression.new.csv",
    "delimiter": f"{PREDICT} -D ';' --spreadsheet regression.new.csv",
    "columns": f"{PREDICT} -x u,x --bare regression.new.csv",
    "new-level": "prml-fit linear -y y -x x,late regression.1.csv | prml-fit --predict - regression.3.csv",
    "positions": "prml-fit linear -y 11 -x 1-3 regression.csv",
    "excluded": "prml-fit linear -y y -X far,twice,y2 --factor dose,site regression.csv",
    "threads": "prml-fit linear -y y -x x,z,site -j 3 long.csv",
    "files": f"{LINEAR} regression.1.csv - < regression.2.csv",
    "keys": f"{LINEAR} -g key,site regression.csv",
    "no-header": "prml-sample -n 5 --seed 1 --no-header -D '\\t' neurons.model",
    "edited": f"{LINEAR} regression.csv | sed '/^term_/d; s/^\\(coefficient,y,x,,\\).*/\\17/' | "
              "prml-fit --predict - --bare regression.new.csv",
}
# Each of these reads regression.csv.
IDLE = {
    "basis-of-factors": "prml-fit linear -y y -x site --basis polynomial:2",
    "basis-twice": f"{LINEAR} --basis polynomial:3 --basis polynomial:2",
    "standardize": f"{LINEAR} --standardize",
    "memory": f"{LINEAR} --memory 1M",
    "seed": f"{LINEAR} --seed 4",
    "zero-ridge": f"{LINEAR} --ridge 0",
    "interactions-of-one": "prml-fit linear -y y -x x --interactions",
    "interval": f"{LINEAR} --cv 3 --interval 0.9 --bare",
    "scores": f"{LDA} --cv 3 --scores --bare",
    "logistic-standardize": "prml-fit logistic -y label -x x --standardize",
}
REFUSED = {
    "no-family": "prml-fit",
    "unknown-family": "prml-fit nonesuch",
    "unknown-option": "prml-fit gaussian --nonesuch",
    "abbreviation": f"{LINEAR} --rid 1",
    "foreign-option": "prml-fit gaussian --ridge 1",
    "no-target": "prml-fit linear",
    "no-label": "prml-lda",
    "two-labels": "prml-lda -y class,label",
    "no-trials": "prml-fit binomial -x dose",
    "no-components": "prml-fit mixture -x x",
    "zero-components": "prml-fit mixture -x x -k 0",
    "fix-without-init": "prml-fit mixture -x x -k 2 --fix 1",
    "tied-gaussian": "prml-fit gaussian -x x --covariance tied",
    "unknown-basis": f"{LINEAR} --basis wavelet:3",
    "high-degree": f"{LINEAR} --basis polynomial:101",
    "no-period": f"{LINEAR} --basis fourier:2",
    "basis-interactions": f"{LINEAR} --basis gaussian:3 --interactions",
    "backward-range": f"{LINEAR} --basis gaussian:3 --range 4,0",
    "negative-ridge": f"{LINEAR} --ridge -1",
    "two-cv": f"{LINEAR} --ridge cv --lasso cv",
    "no-power": f"{LINEAR} --bridge 1",
    "lone-penalize-intercept": f"{LINEAR} --penalize-intercept",
    "lone-range": f"{LINEAR} --range 0,1",
    "lone-width": f"{LINEAR} --basis polynomial:2 --width 1",
    "lone-period": f"{LINEAR} --period 2",
    "lone-power": f"{LINEAR} --power 2",
    "lone-epochs": f"{LINEAR} --epochs 2",
    "lone-step": f"{LINEAR} --step 0.1",
    "lone-bare": f"{LINEAR} --bare",
    "lone-digits": f"{LINEAR} --digits 3",
    "lms-lasso": f"{LINEAR} --lms --lasso 1",
    "partial-lms": f"{LINEAR} --lms --partial",
    "partial-cv": f"{LINEAR} --ridge cv --partial",
    "partial-basis": f"{LINEAR} --basis gaussian:3 --partial",
    "partial-every": f"{LINEAR} --every 10 --partial",
    "partial-logistic": "prml-fit logistic -y label -x x --partial",
    "every-logistic": "prml-fit logistic -y label -x x --every 10",
    "one-fold": f"{LINEAR} --cv 1",
    "unknown-method": f"{LDA} --method nonesuch",
    "least-squares-shrink": f"{LDA} --method least-squares --shrink 0.1",
    "shrink-past-1": f"{LDA} --shrink 2",
    "few-priors": f"{LDA} --priors a=1",
    "negative-alpha": "prml-posterior linear -y y -x x --alpha -1",
    "wrong-prior": "prml-posterior poisson -x dose --prior beta:a=1:b=1",
    "bad-typed": "prml-fit --predict gaussian:mean=0:variance=-1 -x x",
    "no-model": "prml-fit --predict nonesuch.model",
    "data-as-model": "prml-show",
    "no-predictions": "prml-score -y y",
    "unknown-column": "prml-fit linear -y nonesuch",
    "text-target": "prml-fit linear -y site -x x",
    "target-as-variable": "prml-fit linear -y y -x x,y",
    "target-as-factor": "prml-fit linear -y y -x x --factor y",
    "negative-weight": f"{LINEAR} -w y2",
    "outside-support": "prml-fit gamma -x z",
    "constant-gamma": "prml-fit gamma -x constant",
    "one-class": "prml-fit logistic -y constant -x x",
    "separated": "prml-fit logistic -y site -x by_site",
    "singular": "prml-lda -y site -x x,by_site",
    "diverging": "prml-fit linear -y y -x u --lms --step 10",
    "no-terms": "prml-fit linear -y y -x x --basis polynomial:0 --no-intercept",
}
BAD_INPUT = {
    "empty": f"{LINEAR} /dev/null",
    "header-alone": f"head -n 1 regression.csv | {LINEAR}",
    "ragged": f"sed '9s/$/,1,2/' regression.csv | {LINEAR}",
    "text-cell": f"sed '9s/^[^,]*/oops/' regression.csv | {LINEAR}",
    "missing-cell": f"{LINEAR} --missing error regression-holes.csv",
    "cut-model": f"{LINEAR} regression.csv | sed '$d' | prml-show",
    "future-model": f"{LINEAR} regression.csv | sed 's/^format,,,,.*/format,,,,99/' | prml-show",
    "other-terms": f"{{ {LINEAR} regression.1.csv; {LINEAR},u regression.2.csv; }} | prml-merge",
    "other-penalty": f"{{ {LINEAR} regression.1.csv; {LINEAR} --ridge 1 regression.2.csv; }} | prml-merge",
    "snapshots": f"{LINEAR} --every 100 regression.csv | prml-merge",
    "partial-predict": f"{LINEAR} --partial regression.csv | prml-fit --predict - regression.new.csv",
    "lacking-column": f"{PREDICT} iris.csv",
    "regression-draw": f"{LINEAR} regression.csv | prml-sample --seed 1",
}


def hand_written(family: str, rows: str) -> Case:
    lines = f"parameter,component,row,column,value format,,,,1 family,{family},,, {rows} end,,,,"
    uses = [
        "prml-fit --predict m --bare regression.new.csv",
        "prml-sample --at regression.new.csv --seed 1 --bare m",
        "prml-sample -n 5 --seed 1 m",
        "prml-show --digits 6 m",
        "prml-plot m --no-data -T gnuplot",
        "prml-posterior linear -y y --prior m regression.csv",
    ]
    return Case(f"hand-written/{family}", uses, {"m": f"echo '{lines}' | tr ' ' '\\n'"})


def cases() -> Iterator[Case]:
    for name, (convert, options) in DIALECTS.items():
        data = f"cat regression.csv | {convert}"
        models = {"m": f"{data} | {LINEAR},site {options}"}
        yield Case(f"dialect/{name}", [f"{data} | prml-fit --predict m {options}"], models)
    for family, rows in HAND_WRITTEN.items():
        yield hand_written(family, rows)
    for kind, commands in ("writing", WRITING), ("bad-input", BAD_INPUT):
        yield from (Case(f"{kind}/{name}", [command]) for name, command in commands.items())
    for kind, commands in ("idle", IDLE), ("refused", REFUSED):
        for name, command in commands.items():
            yield Case(f"{kind}/{name}", [f"{command} regression.csv"])
