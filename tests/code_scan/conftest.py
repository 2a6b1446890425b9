import textwrap

import pytest

from guard_core.code_scan.scan import scan


@pytest.fixture
def write(tmp_path):
    def write_files(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return tmp_path

    return write_files


@pytest.fixture
def scan_files(write):
    return lambda files, **options: scan(write(files), **options)
