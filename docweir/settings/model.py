"""The root model of the settings, and the resolution of overrides by path."""

from typing import Any, Self

from pydantic import Field, ValidationError

from docweir.errors import ConfigError
from docweir.settings.base import Section
from docweir.settings.chunk import ChunkSettings
from docweir.settings.clean import CleanSettings
from docweir.settings.dedup import DedupSettings
from docweir.settings.documents import HtmlSettings, JsonlSettings
from docweir.settings.index import EvalSettings, IndexSettings
from docweir.settings.input import AccessRule, InputSettings
from docweir.settings.mask import MaskSettings
from docweir.settings.messages import format_override_conflict
from docweir.settings.metadata import MetadataRule
from docweir.settings.ocr import ImageMode, ImageSettings, OcrSettings
from docweir.settings.operation import AutomationSettings, ReleaseSettings, StorageSettings, WorkerSettings
from docweir.settings.pdf import PdfSettings
from docweir.settings.quality import QualitySettings
from docweir.settings.reading import LimitSettings, ReadSettings
from docweir.settings.sheets import SheetsSettings
from docweir.settings.tables import TablesSettings
from docweir.utils.path_patterns import compile_patterns


class FileSettings(Section):
    """The sections that `overrides` can set by path."""

    read: ReadSettings = Field(default_factory=ReadSettings)
    pdf: PdfSettings = Field(default_factory=PdfSettings)
    html: HtmlSettings = Field(default_factory=HtmlSettings)
    jsonl: JsonlSettings = Field(default_factory=JsonlSettings)
    sheets: SheetsSettings = Field(default_factory=SheetsSettings)
    ocr: OcrSettings = Field(default_factory=OcrSettings)
    pictures: ImageSettings = Field(default_factory=ImageSettings)
    clean: CleanSettings = Field(default_factory=CleanSettings)
    chunk: ChunkSettings = Field(default_factory=ChunkSettings)
    limits: LimitSettings = Field(default_factory=LimitSettings)

    @property
    def image_mode(self) -> ImageMode:
        """Return what is done with the images inside documents, which depends on `pictures.enabled` and on OCR."""
        if self.pictures.enabled is None:
            return "embedded" if self.ocr.is_active else "list"
        return "all" if self.pictures.enabled else "ignore"


class Override(FileSettings):
    """Settings for the files that match `paths`."""

    paths: tuple[str, ...] = Field(min_length=1)


class Settings(FileSettings):
    """All settings of a run."""

    overrides: tuple[Override, ...] = ()
    """Values for the sections above by path. Later entries take precedence. For example:
    [{paths: [laws/], chunk: {max_chars: 400}}]."""

    input: InputSettings = Field(default_factory=InputSettings)

    access: tuple[AccessRule, ...] = ()
    """Tenants and labels by path: [{paths: [acme/], tenant: acme, labels: [local_only]}]. With `tenant_folder: 2`
    instead of `tenant`, the second directory of the path is the tenant. With `shared: true`, every tenant may search
    the files. With `restricted: true`, a search must name the labels to find them."""

    metadata: tuple[MetadataRule, ...] = ()
    """Metadata by path. Later entries take precedence, and a string can have placeholders. For example:
    [{paths: [docs/], values: {team: support, url: "https://docs.example.com/{path}"}}]."""

    mask: MaskSettings = Field(default_factory=MaskSettings)
    dedup: DedupSettings = Field(default_factory=DedupSettings)
    tables: TablesSettings = Field(default_factory=TablesSettings)
    quality: QualitySettings = Field(default_factory=QualitySettings)
    release: ReleaseSettings = Field(default_factory=ReleaseSettings)
    index: IndexSettings = Field(default_factory=IndexSettings)
    eval: EvalSettings = Field(default_factory=EvalSettings)
    workers: WorkerSettings = Field(default_factory=WorkerSettings)
    storage: StorageSettings = Field(default_factory=StorageSettings)
    automation: AutomationSettings = Field(default_factory=AutomationSettings)

    def get_profile(self, path: str) -> str:
        """Return the indices of the overrides that match `path`, such as `0,2`. Equal profiles have equal settings."""
        return ",".join(
            str(index) for index, override in enumerate(self.overrides) if compile_patterns(override.paths)(path)
        )

    def apply_profile(self, profile: str) -> Self:
        """Return these settings with the profile's overrides merged in. Raise ConfigError if the result is invalid."""
        if not profile:
            return self
        values = self.model_dump(mode="json", exclude_unset=True)
        overrides = {index: values["overrides"][index] for index in map(int, profile.split(","))}
        for override in overrides.values():
            values = merge_values(values, {key: value for key, value in override.items() if key != "paths"})
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise ConfigError(format_override_conflict(overrides, error)) from None

    def list_variants(self) -> list[Self]:
        """Return these settings, followed by the result of applying each override alone."""
        return [self, *(self.apply_profile(str(index)) for index in range(len(self.overrides)))]

    def dump_public(self) -> dict[str, Any]:
        """Return all values except the names, allowed values and patterns of `mask`."""
        return self.model_dump(mode="json") | {"mask": self.mask.dump_public()}


def merge_values(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return `base` updated with `changes`. Mappings merge recursively; any other value, even a list, is replaced."""
    result = dict(base)
    for key, value in changes.items():
        both_mappings = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merge_values(base[key], value) if both_mappings else value
    return result
