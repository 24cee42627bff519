"""Cross-validated AUC of a logistic regression on default WoE bins: ours and optbinning's.

    benchmarks/.venv/bin/python benchmarks/auc.py FILE:TARGET [FILE:TARGET ...]

The bins are fitted inside each fold. `benchmarks/run` makes the environment.
"""

import sys
import warnings

import dendrobin as db
import numpy as np
import pandas as pd
from optbinning import BinningProcess
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold


def ours(train, y, test):
    binner = db.Binner(encode="woe").fit(train, y)
    return binner.transform(train), binner.transform(test)


def theirs(train, y, test):
    text = list(train.select_dtypes(exclude="number"))
    process = BinningProcess(list(train), categorical_variables=text).fit(train, y)
    return [process.transform(part, metric_missing="empirical") for part in (train, test)]


def cross_validate(encode, table, y):
    scores = []
    for fit, held in RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=2027).split(
        table, y
    ):
        train, test = encode(table.iloc[fit], y[fit], table.iloc[held])
        model = LogisticRegression(max_iter=1000).fit(train, y[fit])
        scores.append(roc_auc_score(y[held], model.decision_function(test)))
    return np.mean(scores)


def main():
    warnings.simplefilter("ignore")
    print("| Data | dendrobin | optbinning | Difference |\n|---|--:|--:|--:|")
    for argument in sys.argv[1:]:
        path, target = argument.rsplit(":", 1)
        table = pd.read_csv(path).drop(columns=["ID", "loan_id", "opened"], errors="ignore")
        table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), object))
        classes = table.pop(target)
        y = (classes == classes.value_counts().idxmin()).to_numpy(int)
        mine, peer = (cross_validate(encode, table, y) for encode in (ours, theirs))
        print(f"| {path.rsplit('/', 1)[-1]} | {mine:.4f} | {peer:.4f} | {mine - peer:+.4f} |")


if __name__ == "__main__":
    main()
