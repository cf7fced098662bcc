"""Schemathesis sends the API what its own schema allows, and what it does not."""

import os
import subprocess
import sys
from pathlib import Path

from knox.models import AuthToken

from tests.access.lab import Lab

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance,ignored_auth"
EXAMPLES = os.environ.get("MASHQ_TEST_EXAMPLES", "5")


def test_the_api_keeps_to_its_schema_and_never_crashes(new_server, tmp_path):
    lab = Lab()
    server = new_server("--workers", "0")
    _, token = AuthToken.objects.create(lab.owner)
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.study" = {lab.study_id}\n')
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/api/schema/"),
            *("--header", f"Authorization: Token {token}", "--checks", CHECKS),
            *("--phases", "fuzzing", "--max-examples", EXAMPLES, "--generation-deterministic"),
            *("--exclude-name", "DELETE /api/studies/{study}/", "--suppress-health-check", "all"),
        ],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in server.output
