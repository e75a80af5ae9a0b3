import subprocess
import sys
from pathlib import Path


def test_a_new_kind_of_evidence_takes_one_app_and_one_line_of_settings():
    walk = [Path(__file__).with_name("walk.py"), "--ds=tests.sixth_kind.settings", "--no-migrations"]
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", *walk], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
