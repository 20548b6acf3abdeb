"""Splink's side of link.py: trains without labels, as its guide does, and keeps each film's best partner.

It is given the cleaning that a user would write: no brackets, the article in front, lower case.
"""

import json
import sys
import time
from pathlib import Path

import pandas
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on


def table(path: Path) -> pandas.DataFrame:
    films = pandas.read_csv(path, dtype={"unique_id": object, "title": object, "year": float}, na_filter=True)
    title = films["title"].str.lower().str.replace(r"\s*\(.*\)$", "", regex=True)
    title = title.str.replace(r"^(.*), (the|an?)$", r"\2 \1", regex=True).str.replace("&", "and")
    films["title"] = title.str.replace(r"\W+", " ", regex=True).str.strip().astype(object)
    films["start"] = films["title"].str.replace(r"^(the|an?) ", "", regex=True).str[:4].astype(object)
    return films


def main() -> None:
    start = time.perf_counter()
    settings = SettingsCreator(
        link_type="link_only",
        comparisons=[
            compare.JaroWinklerAtThresholds("title", [0.95, 0.88]).configure(term_frequency_adjustments=True),
            compare.CustomComparison(
                output_column_name="year",
                comparison_levels=[
                    {"sql_condition": "year_l IS NULL OR year_r IS NULL", "is_null_level": True},
                    {"sql_condition": "year_l = year_r"},
                    {"sql_condition": "abs(year_l - year_r) <= 1"},
                    {"sql_condition": "ELSE"},
                ],
            ),
        ],
        blocking_rules_to_generate_predictions=[block_on("title"), block_on("start")],
    )
    tables = [table(Path(sys.argv[1], f"{side}.csv")) for side in ("left", "right")]
    linker = Linker(tables, settings, DuckDBAPI(), input_table_aliases=["a", "b"])
    linker.training.estimate_probability_two_random_records_match([block_on("title", "year")], recall=0.9)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
    linker.training.estimate_parameters_using_expectation_maximisation(block_on("title"))
    linker.training.estimate_parameters_using_expectation_maximisation(block_on("year"))
    pairs = linker.inference.predict(threshold_match_probability=0.01).as_pandas_dataframe()
    best = pairs.sort_values("match_weight", ascending=False)
    best = best.drop_duplicates("unique_id_l").drop_duplicates("unique_id_r")
    rows = best[["unique_id_l", "unique_id_r", "match_probability"]].values.tolist()
    print(json.dumps({"seconds": time.perf_counter() - start, "pairs": rows}))


if __name__ == "__main__":
    main()
