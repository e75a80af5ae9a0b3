"""Fetches the browser libraries and compiles the translations at build time, so that neither is committed."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import polib
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# What is copied to static/vendor/<package>/, besides the package's licence.
SHIPPED = {
    # The typefaces of the PDFs.
    "@expo-google-fonts/noto-sans": ["400Regular/*.ttf", "600SemiBold/*.ttf"],
    "@expo-google-fonts/noto-sans-arabic": ["400Regular/*.ttf", "600SemiBold/*.ttf"],
    "@expo-google-fonts/noto-sans-math": ["400Regular/*.ttf"],
    "@expo-google-fonts/noto-sans-sc": ["400Regular/*.ttf"],
    "@expo-google-fonts/noto-serif": ["400Regular/*.ttf", "600SemiBold/*.ttf"],
    # The pages.
    "@fontsource-variable/inter": ["wght.css", "files/*-wght-normal.woff2"],
    "@fontsource-variable/source-serif-4": ["wght.css", "files/*-wght-normal.woff2"],
    "bootstrap": ["dist/css/bootstrap.min.css", "dist/js/bootstrap.bundle.min.js"],
    "bootstrap-icons": ["font/bootstrap-icons.min.css", "font/fonts/*.woff2"],
    "openseadragon": ["build/openseadragon/openseadragon.min.js"],
}


class Assets(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building Intaglio takes Node.js 26, whose npm fetches the browser libraries.")
        subprocess.run([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=root, check=True)
        vendor = root / "static" / "vendor"
        shutil.rmtree(vendor, ignore_errors=True)
        # Bootstrap's file has its dependency built in, so that licence goes along too.
        locked = json.loads((root / "package-lock.json").read_text())["packages"]
        for folder in (folder for folder, entry in locked.items() if folder and not entry.get("dev")):
            source, package = root / folder, folder.removeprefix("node_modules/")
            patterns = [*SHIPPED.get(package, []), "LICENSE*", "license*"]
            for path in (path for pattern in patterns for path in source.glob(pattern)):
                copy = vendor / package.split("/")[-1] / path.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
        for catalogue in root.glob("locale/*/LC_MESSAGES/*.po"):
            polib.pofile(catalogue).save_as_mofile(str(catalogue.with_suffix(".mo")))
        if version != "editable":
            build_data["force_include"] |= {
                name: f"config/{name}" for name in ("static", "templates", "locale")
            }
