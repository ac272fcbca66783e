ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# The usual torch for Linux brings several gigabytes of CUDA; uv knows where the CPU build is.
ARG TORCH_SOURCE=--torch-backend=cpu
ENV PATH=/opt/playground/bin:$PATH
WORKDIR /source
COPY constraints.txt .
# Versions are pinned in constraints.txt. torch's C++ headers and tests are of no use here.
RUN python3 -m venv /opt/playground \
    && pip install --no-cache-dir --target /opt/uv uv==0.14.0 \
    && /opt/uv/bin/uv pip install --python /opt/playground --no-cache --no-deps \
        --compile-bytecode --constraint constraints.txt "${TORCH_SOURCE}" torch \
    && rm -rf /opt/playground/lib/python3*/site-packages/torch/include \
        /opt/playground/lib/python3*/site-packages/torch/test
COPY . .
# hadolint ignore=DL3013
RUN pip install --no-cache-dir --constraint constraints.txt ".[cluster]"
RUN mkdir -m 700 /data \
    && { lm-playground fetch --data-dir /data \
        || echo "Building without the downloadable texts. The page offers to fetch them."; }

FROM ${BASE}
RUN useradd --uid 10001 --no-create-home --home-dir /tmp playground
COPY --from=build /opt/playground /opt/playground
COPY --from=build --chown=10001:10001 /data /data
ENV PATH=/opt/playground/bin:$PATH \
    LM_PLAYGROUND_HOST=0.0.0.0 \
    LM_PLAYGROUND_PORT=8000 \
    LM_PLAYGROUND_DATA_DIR=/data \
    LM_PLAYGROUND_NO_BROWSER=true
USER 10001
WORKDIR /tmp
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['LM_PLAYGROUND_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["lm-playground"]
