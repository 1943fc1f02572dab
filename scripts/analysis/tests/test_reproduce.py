import csv
from pathlib import Path


def test_each_published_row_meets_ours_or_says_why_not(aesbench):
    rows = list(csv.DictReader(aesbench("reproduce wang-chu --format csv").splitlines()))
    assert len(rows) == 40
    assert rows[19]["published"] == "224 MB/s"
    for row in rows:
        assert ("different hardware" if row["ours"] else "hardware absent") in row["remarks"]
    assert Path("reproduced/wang-chu-throughput.png").exists()
