"""CKAN, with no datasets and the API token of a system administrator."""

import re
from pathlib import Path

from services.install import conda, pip
from services.instance import Instance
from services.service import Service, find_service

_CONFIGURATION = """
[app:main]
use = egg:ckan
SECRET_KEY = for-tests-on-this-machine-only-0123456789
ckan.site_url = {url}
ckan.storage_path = {data}
ckan.plugins =
sqlalchemy.url = {postgresql}
ckan.redis.url = {redis}
solr_url = {solr}
"""


class Ckan(Service):
    packages = ("ckan==2.12.0",)
    needs = ("postgresql", "redis", "solr")

    def install(self) -> None:
        pip(self.prefix, "--no-deps", *self.packages)
        pip(self.prefix, *self._requirements())
        conda(self.prefix / "magic", "libmagic")

    def start(self, instance: Instance) -> dict[str, str]:
        url = f"http://127.0.0.1:{instance.port()}"
        needed = {name: (Instance(find_service(name)).facts() or {})["url"] for name in self.needs}
        (instance.data / "ckan.ini").write_text(_CONFIGURATION.format(url=url, data=instance.data, **needed))
        instance.spawn(
            *(
                self.prefix / "bin" / "python",
                "-P",
                Path(__file__).parents[1] / "run_ckan.py",
                instance.port(),
            ),
            env={"LD_LIBRARY_PATH": str(self.prefix / "magic" / "lib"), "no_proxy": "127.0.0.1"},
        )
        instance.wait_for_url(f"{url}/api/3/action/status_show")
        return {"url": url, "token": (instance.data / "token").read_text()}

    def _requirements(self) -> list[str]:
        """CKAN's own pins, but with the psycopg2 that needs no compiler and no libpq."""
        metadata = next(self.prefix.glob("lib/*/site-packages/ckan-*.dist-info/METADATA")).read_text()
        pins = re.findall(
            r"^Requires-Dist: ([^;\n]+)(?:;.*extra == .requirements.)?$", metadata, re.MULTILINE
        )
        return [re.sub(r"^psycopg2\b.*", "psycopg2-binary", pin) for pin in pins]


SERVICE = Ckan()
