"""Makes dist/millrace-VERSION.tar.gz, which runs from wherever it is unpacked. Run it as `./dev package`."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = Path(os.environ["CONDA_PREFIX"]).resolve()
# What the libraries read, by way of src/base/Installation.h.
DATA = ["share/zoneinfo", "share/terminfo", "ssl/cacert.pem", "lib/mariadb/plugin"]


def libraries_needed(build: Path) -> set[Path]:
    """Those of the environment. The system gives only the C library."""
    binaries = [build / "bin/millrace", *build.glob("lib/**/*.so")]
    found = map(Path, re.findall(r"=> (/\S+)", subprocess.check_output(["ldd", *binaries], text=True)))
    return {path for path in found if path.resolve().is_relative_to(ENVIRONMENT)}


def copy_licenses(shipped: list[str], folder: Path) -> None:
    """Lists each package that a shipped file comes from, with the licence texts that it has."""
    listed = []
    for record in sorted(ENVIRONMENT.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if any(file.startswith(tuple(shipped)) for file in package["files"]):
            listed.append(f"{package['name']} {package['version']}: {package.get('license', '')}\n")
            texts = Path(package["extracted_package_dir"]) / "info/licenses"
            if texts.is_dir():
                shutil.copytree(texts, folder / package["name"])
    (folder / "packages.txt").write_text("".join(listed))


def as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    build = parser.parse_args().build
    version = subprocess.check_output([build / "bin/millrace", "--version"], text=True).split()[-1]
    archive = ROOT / "dist" / f"millrace-{version}.tar.gz"
    archive.parent.mkdir(exist_ok=True)

    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch)
        subprocess.run(["cmake", "--install", build, "--strip", "--prefix", prefix], check=True, stdout=subprocess.PIPE)
        libraries = libraries_needed(build)
        for library in libraries:
            shutil.copy(library, prefix / "lib")
        for name in DATA:
            (prefix / name).parent.mkdir(parents=True, exist_ok=True)
            copy = shutil.copytree if (ENVIRONMENT / name).is_dir() else shutil.copy
            copy(ENVIRONMENT / name, prefix / name)
        shipped = [*DATA, *(str(library.resolve().relative_to(ENVIRONMENT)) for library in libraries)]
        copy_licenses(shipped, prefix / "share/doc/millrace/licenses")
        prefix.chmod(0o755)
        with tarfile.open(archive, "w:gz", compresslevel=6) as output:
            output.add(prefix, f"millrace-{version}", filter=as_root)
    print(archive)


if __name__ == "__main__":
    main()
