from pathlib import Path
from typing import Any

import click

from mashq.commands import files


@click.command()
@click.argument("src", type=click.Path(exists=True, path_type=Path))
@files.writing
@files.reading
@click.option("--cancelled", is_flag=True, help="Keep cancelled words; JSON Lines always does.")
def command(src: Path, writer: str, text: str, rotate: int, skip_bad: bool, **options: Any) -> None:
    """Convert SRC, a file, folder or zip, into DEST: a folder, a .zip or a JSON Lines file."""
    from tqdm import tqdm

    from ink import formats

    skip = (lambda error: click.echo(f"Skipped {error}", err=True)) if skip_bad else None
    samples = formats.read(src, writer=writer, text=text, rotate=rotate, skip=skip)
    with tqdm(samples, unit=" samples", disable=None, leave=False) as counted:
        summary = formats.write(counted, **options)
    files.report_written(summary, options["dest"])
