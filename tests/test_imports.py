"""The allowed dependencies between packages."""

import ast
import sys
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

REPOSITORY_DIRECTORY = Path(__file__).parent.parent
SOURCE_DIRECTORIES = [
    REPOSITORY_DIRECTORY / name for name in ("firmware", "kiosk", "lab", "models")
]
APPLIANCE_PACKAGES = {"makeaface", "makeaface_firmware", "makeaface_models"}
INTERPRETERS = {"ai_edge_litert", "tflite_runtime"}
DEVICE_LIBRARIES = {"gpiozero", "lgpio", "libcamera", "picamera2"}
APPLIANCE_LIBRARIES = {  # Bundled from deploy/wheels.txt, or installed by apt.
    *("PIL", "av", "charset_normalizer", "cv2", "jinja2", "markupsafe", "numpy", "pi_heif"),
    *("pygame", "python_calamine", "shtab", "systemd", "tqdm"),
}
# A kiosk package or module may import only those in later layers.
KIOSK_LAYERS = [
    {"__main__", "__init__"},
    {"cli", "api"},
    {"commands"},
    {"simulation", "batch"},
    {"daemon"},
    {"drive_jobs"},
    {"diagnostics"},
    {"ui", "reports", "devices", "voice_clips"},
    {"game", "art", "storage", "config", "drives", "ipc"},
    {"stories", "fault_history"},
    {"tables"},
    {"locales"},
    {"domain"},
    {"extras"},
    {"errors", "files", "paths"},
]
PURE_MODEL_MODULES = (
    *("types", "expressions", "landmarks"),
    *("scoring.levels", "scoring.baseline", "scoring.hints"),
)


def iterate_imported_names(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@cache
def collect_imports():
    """Return every (module, imported name) pair, deferred imports included."""
    imports = set()
    for directory in SOURCE_DIRECTORIES:
        for path in directory.rglob("*.py"):
            *package, name = path.relative_to(directory).with_suffix("").parts
            for imported_name in iterate_imported_names(path.read_bytes(), ".".join(package)):
                imports.add((".".join([*package, name]), imported_name))
    return imports


@cache
def resolve_module(name):
    """Return the module that is or defines the dotted `name`; a package's is `__init__`."""
    for directory in SOURCE_DIRECTORIES:
        for module in (name, f"{name}.__init__"):
            if (directory / f"{module.replace('.', '/')}.py").exists():
                return module
    return resolve_module(name.rpartition(".")[0])


def is_within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def find_imports(importers, targets):
    return {
        (module, name)
        for module, name in collect_imports()
        if is_within(module, importers) and is_within(name, targets)
    }


def test_collect_imports_finds_relative_and_deferred_imports():
    source = "from ..ui import text\ndef run():\n    import torch"
    assert set(iterate_imported_names(source, "makeaface.game")) == {"makeaface.ui.text", "torch"}
    assert ("makeaface.errors", "makeaface_models.errors.ModelError") in collect_imports()


@pytest.mark.parametrize(
    ("importers", "forbidden"),
    [
        (APPLIANCE_PACKAGES, {"makeaface_lab"}),
        ({"makeaface_firmware"}, {"makeaface", "makeaface_models"}),
        ({"makeaface_models"}, {"makeaface", "makeaface_firmware", "sqlite3", *DEVICE_LIBRARIES}),
        ({"makeaface.reports"}, {"makeaface.game"}),
        (
            {"makeaface.game", "makeaface.domain"},
            {"cv2", "pygame", "sqlite3", *DEVICE_LIBRARIES, *INTERPRETERS},
        ),
    ],
)
def test_package_has_no_forbidden_import(importers, forbidden):
    assert find_imports(importers, forbidden) == set()


@pytest.mark.parametrize("package", sorted(set().union(*KIOSK_LAYERS)))
def test_kiosk_package_imports_only_later_layers(package):
    index = next(index for index, layer in enumerate(KIOSK_LAYERS) if package in layer)
    forbidden = {
        f"makeaface.{name}" for name in set().union(*KIOSK_LAYERS[: index + 1]) - {package}
    }
    assert find_imports({f"makeaface.{package}"}, forbidden) == set()


def test_every_kiosk_package_has_a_layer():
    source_directory = REPOSITORY_DIRECTORY / "kiosk/makeaface"
    names = {
        path.relative_to(source_directory).parts[0].removesuffix(".py")
        for path in source_directory.rglob("*.py")
    }
    assert names == set().union(*KIOSK_LAYERS)


@pytest.mark.parametrize("root_package", [*sorted(APPLIANCE_PACKAGES), "makeaface_lab"])
def test_no_import_cycle_between_files_or_packages(root_package):
    """Each import is an edge between the two siblings, files or packages, that contain its ends."""
    graph = defaultdict(set)
    for module, name in find_imports({root_package}, {root_package}):
        importer, target = module.split("."), resolve_module(name).split(".")
        for depth in range(1, len(importer) + 1):
            if importer[:depth] != target[:depth]:
                graph[".".join(importer[:depth])].add(".".join(target[:depth]))
                break
    assert graph
    TopologicalSorter(graph).prepare()  # Raises CycleError, which lists the cycle.


def test_game_and_domain_import_only_pure_modules():
    importers = {"makeaface.game", "makeaface.domain"}
    allowed = {"makeaface_firmware.controls"}
    allowed |= {f"makeaface_models.{name}" for name in PURE_MODEL_MODULES}
    imports = find_imports(importers, {"makeaface_firmware", "makeaface_models"})
    assert imports - find_imports(importers, allowed) == set()


@pytest.mark.parametrize(
    ("libraries", "allowed_importers"),
    [
        (INTERPRETERS, {"makeaface_models.tflite_model"}),
        ({"argparse"}, {"makeaface.commands"}),
        ({"sqlite3"}, {"makeaface.storage", "makeaface.reports"}),
    ],
)
def test_library_is_imported_only_by_its_owner(libraries, allowed_importers):
    imports = find_imports(APPLIANCE_PACKAGES, libraries)
    assert imports
    assert imports - find_imports(allowed_importers, libraries) == set()


def test_storage_is_imported_only_by_its_public_names():
    internal_modules = {
        f"makeaface.storage.{path.stem}"
        for path in (REPOSITORY_DIRECTORY / "kiosk/makeaface/storage").iterdir()
        if path.stem != "queries"
    }
    imports = find_imports(APPLIANCE_PACKAGES | {"makeaface_lab"}, internal_modules)
    assert imports == find_imports({"makeaface.storage"}, internal_modules) != set()


def test_appliance_imports_only_packaged_libraries():
    available = APPLIANCE_PACKAGES | APPLIANCE_LIBRARIES | INTERPRETERS | DEVICE_LIBRARIES
    imported = {
        name.partition(".")[0]
        for module, name in collect_imports()
        if is_within(module, APPLIANCE_PACKAGES)
    }
    assert imported - available - sys.stdlib_module_names == set()
