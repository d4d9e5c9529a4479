"""The [network] section: how servers are asked."""

from dataclasses import dataclass

from idol.config.field import setting


@dataclass(frozen=True, kw_only=True, slots=True)
class NetworkSettings:
    timeout: float = setting(60.0, "longest wait for a server to answer", unit="seconds", minimum=0.1)
    retries: int = setting(3, "further attempts after a passing failure", minimum=0)
    backoff: float = setting(
        1.0, "wait before the first retry; it doubles each time", unit="seconds", minimum=0
    )
