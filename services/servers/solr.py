"""Solr, with a core for CKAN."""

import shutil

from services.install import conda, ensure_installed, need_java
from services.instance import Instance
from services.service import Service, find_service


class Solr(Service):
    packages = ("apache-solr=9",)

    def install(self) -> None:
        need_java()
        # Its dependencies are a second Java, with fonts and X11.
        conda(self.prefix, "--no-deps", *self.packages)

    def start(self, instance: Instance) -> dict[str, str]:
        self._make_core(instance)
        instance.spawn(
            *(self.prefix / "bin" / "solr", "start", "-f", "--force", "-p", instance.port()),
            *("--solr-home", instance.data),
            env={
                "SOLR_MODULES": "analysis-extras",
                "SOLR_JETTY_HOST": "127.0.0.1",
                "STOP_PORT": str(instance.port("stop")),
                "SOLR_LOGS_DIR": str(instance.data / "logs"),
                "SOLR_PID_DIR": str(instance.data),
                "SOLR_SECURITY_MANAGER_ENABLED": "false",
                # A server that lives for minutes starts sooner without the optimising compiler.
                "SOLR_OPTS": "-XX:TieredStopAtLevel=1",
                "GC_TUNE": "-XX:+UseSerialGC",
            },
        )
        url = f"http://127.0.0.1:{instance.port()}/solr/ckan"
        instance.wait_for_url(f"{url}/select?q=*:*")
        return {"url": url}

    def _make_core(self, instance: Instance) -> None:
        ckan = find_service("ckan")
        ensure_installed(ckan)
        core = instance.data / "ckan"
        shutil.copytree(next(self.prefix.glob("**/configsets/_default/conf")), core / "conf")
        schema = next(ckan.prefix.glob("lib/*/site-packages/ckan/config/solr/schema.xml"))
        shutil.copy(schema, core / "conf" / "managed-schema.xml")
        (core / "core.properties").write_text("name=ckan\n")


SERVICE = Solr()
