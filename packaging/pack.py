"""Packs a built binary as two npm packages and a wheel. It needs neither cargo nor npm, and publishes nothing.

Usage: python3 packaging/pack.py BINARY PLATFORM FOLDER
"""

import argparse
import base64
import hashlib
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
SUMMARY = "Shows what your tests miss, and writes the missing test"
# The wheel's tag for each of Node's platforms. The versions are those of the release workflow's machines and Rust's targets.
WHEEL_TAGS = {
    "linux-x64": "manylinux_2_35_x86_64",
    "linux-arm64": "manylinux_2_35_aarch64",
    "darwin-x64": "macosx_10_12_x86_64",
    "darwin-arm64": "macosx_11_0_arm64",
    "win32-x64": "win_amd64",
}

Files = dict[str, bytes]


def mode(name: str) -> int:
    return 0o755 if Path(name).stem == "lacuna" else 0o644


def write_npm_package(folder: Path, manifest: Mapping[str, object], files: Files) -> None:
    with tarfile.open(folder / f"{manifest['name']}-{manifest['version']}.tgz", "w:gz", compresslevel=6) as archive:
        for name, content in {"package.json": json.dumps(dict(manifest), indent=2).encode(), **files}.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size, entry.mode = len(content), mode(name)
            archive.addfile(entry, io.BytesIO(content))


def write_npm_packages(folder: Path, version: str, platform: str, binary: Files, licence: bytes) -> None:
    common = {"version": version, "description": SUMMARY, "license": "MIT"}
    system, processor = platform.split("-")
    own = {"name": f"lacuna-cli-{platform}", **common, "os": [system], "cpu": [processor]}
    write_npm_package(folder, own, {**binary, "LICENSE": licence})
    # npm would fetch an optional dependency from the registry, where these names are not ours. It leaves an optional peer.
    peers = [f"lacuna-cli-{name}" for name in WHEEL_TAGS]
    launcher = {
        "name": "lacuna-cli",
        **common,
        "bin": {"lacuna": "lacuna.cjs"},
        "peerDependencies": dict.fromkeys(peers, version),
        "peerDependenciesMeta": {peer: {"optional": True} for peer in peers},
    }
    script = (REPOSITORY / "packaging" / "lacuna.cjs").read_bytes()
    write_npm_package(folder, launcher, {"lacuna.cjs": script, "LICENSE": licence})


def write_wheel(folder: Path, version: str, platform: str, binary: Files, licence: bytes) -> None:
    stem, tag = f"lacuna_cli-{version}", f"py3-none-{WHEEL_TAGS[platform]}"
    metadata = f"Metadata-Version: 2.1\nName: lacuna-cli\nVersion: {version}\nSummary: {SUMMARY}\nLicense: MIT\n"
    files = {
        **{f"{stem}.data/scripts/{name}": content for name, content in binary.items()},
        f"{stem}.dist-info/METADATA": metadata.encode(),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
        f"{stem}.dist-info/LICENSE": licence,
    }
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={digest(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    with zipfile.ZipFile(folder / f"{stem}-{tag}.whl", "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100000 | mode(name)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("platform", choices=WHEEL_TAGS)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    manifest = (REPOSITORY / "Cargo.toml").read_text(encoding="utf-8")
    version = re.findall(r'^version = "(.+)"', manifest, re.MULTILINE)[0]
    binary = {"lacuna.exe" if arguments.platform.startswith("win32") else "lacuna": arguments.binary.read_bytes()}
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for write in (write_npm_packages, write_wheel):
        write(arguments.folder, version, arguments.platform, binary, (REPOSITORY / "LICENSE").read_bytes())


if __name__ == "__main__":
    main()
