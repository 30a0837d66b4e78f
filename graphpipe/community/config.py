"""A `[community.NAME]` section of the config."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, model_validator

from graphpipe.community.region import Scope
from graphpipe.community.splits import QueriesConfig
from graphpipe.settings import Settings

DEFAULT_NAME = "qdgcn"

Encoder = Literal["graph", "structure", "attribute"]
Device = Literal["auto", "cpu", "cuda"]


class ModelConfig(Scope):
    """What a stored model needs to be rebuilt."""

    encoders: tuple[Encoder, ...] = Field(default=("structure", "attribute"), min_length=1)
    fusion: Literal["concat", "sum"] = "concat"
    fuse_layers: bool = True
    """Whether the encoders meet after every layer, or only after the last."""
    layers: int = Field(default=3, ge=2, le=16)
    width: int = Field(default=32, ge=1, le=4096)
    dropout: float = Field(default=0.2, ge=0, lt=1)
    relative: bool = True
    """Add inputs that compare each node with the query."""
    memory: bool = True
    """Add inputs from the communities of the training queries."""
    threshold: float | None = Field(default=None, gt=0, lt=1)
    """The least score of a member. By default, the best on the validation queries."""
    connected: bool = False
    """Keep only the members that the query reaches through other members."""


class TrainingConfig(Settings):
    epochs: int = Field(default=10, ge=1)
    patience: int = Field(default=4, ge=1)
    """Stop after this many epochs without a better validation F1."""
    batch_size: int = Field(default=4, ge=1)
    learning_rate: float = Field(default=1e-2, gt=0, le=1)
    weight_decay: float = Field(default=4e-5, ge=0)
    clusters: bool = True
    """Also train on clusters found without labels, if `model.relative` is on."""


PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "default": {},
    "paper": {
        "model": {
            "encoders": ("graph", "structure", "attribute"),
            "width": 128,
            "dropout": 0.5,
            "relative": False,
            "memory": False,
        },
        "training": {"epochs": 300, "patience": 30, "learning_rate": 1e-3},
    },
}


class CommunityConfig(Settings):
    preset: Literal["default", "paper"] = "default"
    """Where `model` and `training` start from; keys given there win."""
    model: ModelConfig = ModelConfig()
    training: TrainingConfig = TrainingConfig()
    queries: QueriesConfig = QueriesConfig()
    unseen_splits: int = Field(default=3, ge=0)
    """How many more models to train, each without half the communities, for the unseen score."""
    seed: int = Field(default=0, ge=0)
    device: Device = "auto"

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        merged = dict(values)
        for section, defaults in PRESETS.get(str(values.get("preset")), {}).items():
            if isinstance(given := values.get(section, {}), Mapping):
                merged[section] = {**defaults, **given}
        return merged
