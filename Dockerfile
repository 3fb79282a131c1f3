FROM python:3.12-slim

# git reads repositories. tini passes signals on and reaps what child programs leave.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git tini \
    && rm -rf /var/lib/apt/lists/*

COPY . /opt/webpith/source
RUN python -m venv /opt/webpith/venv \
    && /opt/webpith/venv/bin/pip install --no-cache-dir /opt/webpith/source \
    && useradd --create-home --uid 10001 webpith \
    && install --directory --owner webpith --mode 700 /data

ENV PATH=/opt/webpith/venv/bin:$PATH WEBPITH_HOME=/data
USER 10001
WORKDIR /home/webpith
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["tini", "--", "webpith"]
CMD ["mcp"]
