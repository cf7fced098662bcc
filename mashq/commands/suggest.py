from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ink.sample import Sample


@click.command()
@click.argument("src", type=click.Path(exists=True, path_type=Path))
@click.argument("dest", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace DEST if it exists.")
def command(src: Path, dest: Path, force: bool) -> None:
    """Suggest a tag for every stroke in SRC, and write JSON Lines to DEST."""
    from tqdm import tqdm

    from ink import formats
    from ink.suggestion import with_suggestion

    if dest.exists() and dest.samefile(src):
        raise click.UsageError("DEST is SRC: suggestions would replace the tags that it holds.")
    counts: Counter[str] = Counter()

    def suggested() -> Iterator["Sample"]:
        for sample in map(with_suggestion, tqdm(formats.read(src), unit=" samples", disable=None)):
            verdict = sample.details["suggestion"]
            counts.update(all=1, confident=verdict["confident"], misfits=not verdict["fits"])
            yield sample

    formats.write(suggested(), dest, "jsonl", force=force)
    click.echo(
        f"{counts['all']:,} samples: {counts['confident']:,} confident, "
        f"{counts['misfits']:,} that do not fit their text.",
        err=True,
    )
