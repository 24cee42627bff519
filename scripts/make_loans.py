"""Write examples/loans.csv: a made-up loan book. No row describes a real person or loan."""

import csv
import math
import random
from pathlib import Path

PURPOSES = {  # share of the book, effect on the log-odds of default
    "car": (0.27, -0.3),
    "furniture": (0.18, 0.0),
    "home repair": (0.16, -0.35),
    "debt consolidation": (0.2, 0.45),
    "business": (0.1, 0.6),
    "education": (0.07, 0.1),
    "boat": (0.01, 0.2),
    "wedding": (0.01, 0.2),
}
HOUSING = {"own": (0.45, -0.35), "rent": (0.42, 0.3), "family": (0.13, 0.1)}
NO_BUREAU_FILE = -9


def draw(rng: random.Random, levels: dict[str, tuple[float, float]]) -> tuple[str, float]:
    name = rng.choices(list(levels), [share for share, _ in levels.values()])[0]
    return name, levels[name][1]


def loan(rng: random.Random, number: int, month: int) -> dict[str, object]:
    age = min(75, 19 + int(rng.gammavariate(3.2, 6.2)))
    # Incomes rise through the year, so that `drift` has something to find.
    income = round(rng.lognormvariate(10.25 + 0.006 * age + 0.035 * month, 0.42), -2)
    amount = round(income * rng.lognormvariate(-1.35, 0.35), -1)
    debt_ratio = round(rng.betavariate(2.4, 5.0), 3)
    late = min(6, int(rng.expovariate(1.1)))
    purpose, purpose_risk = draw(rng, PURPOSES)
    housing, housing_risk = draw(rng, HOUSING)
    income_known, has_file = rng.random() > 0.07, rng.random() > 0.08
    log_odds = (
        -3.3
        - 0.035 * (age - 38)
        - 0.8 * (math.log(income) - 10.7)
        + 3.2 * debt_ratio
        + (0.5 * late if has_file else 0.9)
        + (0.0 if income_known else 0.7)
        + purpose_risk
        + housing_risk
    )
    return {
        "loan_id": number,
        "opened": f"2024-{month:02}-{rng.randint(1, 28):02}",
        "age": age,
        "income": int(income) if income_known else "",
        "amount": int(amount),
        "debt_ratio": debt_ratio,
        "late_payments": late if has_file else NO_BUREAU_FILE,
        "purpose": purpose,
        "housing": housing,
        "default": int(rng.random() < 1 / (1 + math.exp(-log_odds))),
    }


def main() -> None:
    rng = random.Random(2024)
    rows = [loan(rng, 1001 + i, 1 + i // 250) for i in range(3000)]
    with (Path(__file__).parents[1] / "examples" / "loans.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
