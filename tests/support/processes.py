"""Code run in a Blender of its own, away from the checkout."""

import json
import subprocess
import sys
import textwrap

import bpy


def run_in_new_blender(code, folder, environment=None):
    """Run a script in `folder`, and return what it left in `result`."""
    script, answer = folder / "script.py", folder / "result.json"
    report = f"\nimport json, pathlib\npathlib.Path({str(answer)!r}).write_text(json.dumps(result))"
    script.write_text(textwrap.dedent(code) + report, "utf-8")
    command = [sys.executable]
    if bpy.app.binary_path:
        command = [bpy.app.binary_path, "--background", "--python-exit-code", "1", "--python"]
    done = subprocess.run(
        [*command, script], cwd=folder, env=environment, capture_output=True, timeout=300
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return json.loads(answer.read_text())
