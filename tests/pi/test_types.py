import json
import subprocess
from pathlib import Path

import pytest

from tests.support import needs

EXTENSION = Path(__file__).parents[2] / "pi" / "webpith.ts"


@pytest.mark.system
def test_the_extension_type_checks_against_pis_own_types(tmp_path):
    pi = next(
        folder for folder in Path(needs(program="pi")).resolve().parents if folder.name == "pi-coding-agent"
    )
    options = {
        **dict.fromkeys(("strict", "noEmit", "skipLibCheck", "noUnusedLocals"), True),
        "target": "es2023",
        "module": "preserve",
        "types": ["node"],
        "typeRoots": [f"{pi}/node_modules/@types"],
        "paths": {
            "@earendil-works/pi-coding-agent": [f"{pi}/dist/index.d.ts"],
            "@earendil-works/pi-tui": [f"{pi}/node_modules/@earendil-works/pi-tui/dist/index.d.ts"],
        },
    }
    (tmp_path / "tsconfig.json").write_text(
        json.dumps({"compilerOptions": options, "files": [str(EXTENSION)]})
    )
    done = subprocess.run([needs(program="tsc"), "-p", tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
