"""How a setting is declared. The TOML reader and the command line are both built from these."""

from dataclasses import dataclass, field
from typing import Literal, TypeVar

T = TypeVar("T")

KIB, MIB, GIB = 2**10, 2**20, 2**30


@dataclass(frozen=True, kw_only=True, slots=True)
class About:
    help: str
    flag: str | None = None
    # "bytes" also accepts spellings such as "512MB".
    unit: Literal["bytes", "seconds"] | None = None
    minimum: float | None = None
    maximum: float | None = None


def setting(
    default: T,
    help: str,
    *,
    flag: str | None = None,
    unit: Literal["bytes", "seconds"] | None = None,
    minimum: float | None = None,
    maximum: float | None = None,
) -> T:
    about = About(help=help, flag=flag, unit=unit, minimum=minimum, maximum=maximum)
    return field(default=default, metadata={"about": about})
