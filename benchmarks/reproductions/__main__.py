import argparse
from pathlib import Path

from benchmarks.datasets import ROOT
from benchmarks.reproductions import classifier, estimators, forecast, premise, rouble, thesis
from benchmarks.results import machine
from nncore.comparison import load_kernel
from nncore.workers import with_serial_blas
from storage.atomic import replacing


@with_serial_blas
def page(data: Path) -> str:
    load_kernel()
    return (
        (Path(__file__).parent / "page.md")
        .read_text(encoding="utf-8")
        .format(
            hardware=machine(),
            forecast=forecast.table(data),
            premise=premise.table(data, "forecast", "nmse_one_step"),
            default_premise=premise.table(data, "default", "pinball"),
            thesis=thesis.table(data),
            rouble=rouble.table(data),
            classifier=classifier.table(),
            estimators=estimators.table(),
        )
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description="Measure the published systems, and write the page of results."
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder of real data")
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "reproductions.md")
    options = parser.parse_args()
    text = page(options.data)
    with replacing(options.out) as temporary:
        temporary.write_text(text, encoding="utf-8")
    print(f"Wrote {options.out}")
