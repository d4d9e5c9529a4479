# A worker image for Dataflow, and for Flink's DOCKER and EXTERNAL environments. See docs/clusters.md.
# The versions of Python and Beam must be those of the machine that launches the job.
ARG PYTHON=3.11
ARG BEAM=2.77.0

FROM apache/beam_python${PYTHON}_sdk:${BEAM} AS beam

FROM python:${PYTHON}-bookworm AS wheels
ARG BEAM
COPY . /source
RUN pip wheel --no-cache-dir --wheel-dir /wheels --constraint /source/constraints.txt \
    "apache-beam==${BEAM}" "/source[aws,gcp]"

FROM python:${PYTHON}-slim-bookworm
RUN --mount=from=wheels,source=/wheels,target=/wheels pip install --no-cache-dir --no-index /wheels/*.whl
COPY --from=beam /opt/apache/beam /opt/apache/beam
ENTRYPOINT ["/opt/apache/beam/boot"]
