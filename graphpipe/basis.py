"""The stored results that a kernel or a distance builds on: its reference, and its last run."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from graphpipe.config import DistanceKernelConfig, Lineage, PairsConfig
from graphpipe.errors import ConfigError
from graphpipe.pairwise.method import Fitted, Method, PairMethod
from graphpipe.storage.collection import GRAPHS
from graphpipe.storage.manifest import MANIFEST, Manifest, digest


class Stored(NamedTuple):
    folder: Path
    manifest: Manifest

    @property
    def identity(self) -> str:
        return digest([self.manifest.key, self.manifest.fitted])

    @property
    def reference(self) -> "Stored | None":
        path = self.manifest.config.get("reference")
        return None if path is None else Stored(Path(path), Manifest.read(Path(path)))

    def parts(self, table: str) -> list[Path]:
        return self.manifest.parts(self.folder, table)

    def method_for(self, asked: Method) -> Method:
        """With this result's options, which those that were set may not contradict."""
        if changes := self.changes_to(asked, asked.model_fields_set):
            raise ConfigError(
                f"The options differ from those of {self.folder} ({changes}). Leave them out."
            )
        fields = type(asked).model_fields
        stored = {key: value for key, value in self.manifest.config.items() if key in fields}
        return asked.parse(vars(asked) | stored)  # which keeps the limits that were asked for

    def changes_to(self, method: PairMethod[Any], keys: Collection[str] | None = None) -> str:
        """How the method, in these options or in all, differs from this result's."""
        config = self.manifest.config
        if config.get("method") != method.name:
            return f"method from {config.get('method')} to {method.name}"
        options = {k: v for k, v in method.describe().items() if keys is None or k in keys}
        return "; ".join(_differences(config, config | options))


class Basis(NamedTuple):
    section: PairsConfig
    """With the reference's options, where it has one."""
    reference: Stored | None
    previous: Stored | None

    @property
    def given_fit(self) -> Fitted | None:
        """The fitted values that are not up to this run's graphs."""
        if self.reference:
            return self.reference.manifest.fitted
        if (
            self.section.pin_fit
            and self.previous
            and not self.previous.changes_to(self.section.method)
        ):
            return self.previous.manifest.fitted
        return None

    def describe(self) -> dict[str, Any]:
        """The section, and all that the values take from other folders."""
        config = self.section.describe()
        if self.reference:
            config["reference"] = str(self.reference.folder)
            config["reference_identity"] = self.reference.identity
        elif self.section.previous and self.given_fit is not None:
            config["pinned_fit"] = digest(self.given_fit)
        return config

    def obstacle(self, planned: Manifest) -> str | None:
        """Why the previous result's pairs cannot stand in the planned one, if they cannot."""
        assert self.previous
        folder, stored = self.previous
        if stored.package_version != planned.package_version:
            return f"graphpipe {stored.package_version} computed it"
        if changes := self.previous.changes_to(self.section.method):
            return changes
        for key in ("top_k", "pairs", "reference_identity"):
            if stored.config.get(key) != planned.config.get(key):
                return f"its {key.removesuffix('_identity')} differs"
        if moved := "; ".join(_differences(stored.fitted, planned.fitted)):
            return f"the fit moved ({moved}). pin_fit = true would hold it"
        if damaged := stored.damaged_files(folder):
            return f"{damaged[0]} is missing or damaged"
        return None


def find_basis(section: PairsConfig, name: str, folder: Path) -> Basis:
    """For the result `name`, such as "distances/heom", which is to stand in `folder`."""
    previous = _previous(section, name, folder)
    if section.reference is None:
        return Basis(section, None, previous)
    reference = _find(section.reference, name, must_exist=True)
    if reference is None:
        raise ConfigError(f"reference: {section.reference} holds no {name}")
    _check_reference(reference, folder)
    method = reference.method_for(section.method)
    return Basis(section.model_copy(update={"method": method}), reference, previous)


def given_gamma(section: DistanceKernelConfig, name: str, folder: Path) -> float | None:
    """The section's own gamma, or else its reference's, or else the pinned one."""
    stored = None
    if section.reference:
        stored = _find(section.reference, name, must_exist=True)
    elif section.pin_fit:
        stored = _previous(section, name, folder)
    if section.gamma or not stored or stored.manifest.config.get("distance") != section.distance:
        return section.gamma
    gamma: float = stored.manifest.fitted["gamma"]
    return gamma


def _previous(section: Lineage, name: str, folder: Path) -> Stored | None:
    return _find(section.previous or folder, name, must_exist=section.previous is not None)


def _find(path: Path, name: str, must_exist: bool) -> Stored | None:
    """The result at `path`, or the one of this name if `path` is a whole output."""
    if must_exist and not path.is_dir():
        raise ConfigError(f"{name} is to build on {path}, but there is no such folder")
    for folder in (path, path / name):
        if (folder / MANIFEST).exists():
            stored = Stored(folder, Manifest.read(folder))
            if must_exist and stored.manifest.kind != name.partition("/")[0]:
                raise ConfigError(
                    f"{name} cannot build on {folder}, which is {stored.manifest.kind}"
                )
            return stored
    return None


def _check_reference(reference: Stored, folder: Path) -> None:
    if reference.folder == folder:
        raise ConfigError(f"{folder} cannot be the reference: this run would replace it")
    if not reference.parts(GRAPHS) or reference.manifest.damaged_files(reference.folder):
        raise ConfigError(
            f"{reference.folder} cannot be the reference: it does not hold its graphs whole. "
            "Run its stage again, with pairs."
        )


def _differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    elif old != new:
        yield f"{path} from {old} to {new}"
