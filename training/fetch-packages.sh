#!/bin/sh
# Unpacks the packages whose files serve as clean text, and runs none of them. Needs Debian.
set -eu
mkdir -p "${1:?Usage: fetch-packages.sh FOLDER SET}"
cd "$1"

debian() {
  for name in "$@"; do
    apt-get download -qq "$name"
    dpkg-deb -x "$name"_*.deb "$name"
    rm "$name"_*.deb
  done
}
pypi() {
  for name in "$@"; do
    python -m pip install --quiet --no-deps --no-compile --target "$name" "$name"
  done
}
node_packages() {
  for name in "$@"; do
    npm install --silent --ignore-scripts --omit=optional --legacy-peer-deps --prefix "$name" \
      "$name@latest"
  done
}

# The SDKs write about models, prompts and tools, in harmless ways.
case ${2:?The set is "system" or "web".} in
system)
  debian fortunes fortunes-de python3.11-doc git-doc debian-reference-en manpages coreutils apt \
    perl-modules-5.36 golang-1.19-src
  pypi django openai anthropic mcp
  ;;
web)
  debian python-django-doc postgresql-doc-15
  pypi pydantic-ai-slim google-genai
  node_packages eslint jest webpack next langchain
  ;;
esac
