import json
from dataclasses import replace

from click.testing import CliRunner

from ink import formats
from ink.simulation import write
from mashq.commands.suggest import command


def test_every_stroke_gets_a_tag_that_is_marked_as_suggested(tmp_path):
    sample = write("ثور", writer=1)
    source, dest = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    formats.write([replace(sample, tags=())], source, "jsonl")

    result = CliRunner().invoke(command, [str(source), str(dest)])

    assert "1 samples: 1 confident" in result.stderr
    (found,) = formats.read(dest)
    assert (found.ink, found.suggested, found.confirmed) == (sample.ink, True, False)
    assert [(tag.kind, tag.parts) for tag in found.tags] == [(t.kind, t.parts) for t in sample.tags]
    assert len(json.loads(dest.read_bytes())["details"]["suggestion"]["strokes"]) == len(found.tags)


def test_the_source_is_never_overwritten(tmp_path):
    source = tmp_path / "in.jsonl"
    formats.write([write("ثور", writer=1)], source, "jsonl")
    before = source.read_bytes()
    assert CliRunner().invoke(command, [str(source), str(source), "--force"]).exit_code
    assert source.read_bytes() == before
