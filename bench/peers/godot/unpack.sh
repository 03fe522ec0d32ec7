#!/usr/bin/env bash
# unpack.sh DIR: unpacks Godot 4 and its libraries from Debian unstable into DIR, and writes DIR/godot, which runs it.
# Nothing is installed, and the system's lists of packages are left alone.
set -euo pipefail
mkdir -p "$1" && cd "$1"
# shellcheck disable=SC2016 # apt expands $(REPO_URI).
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
[[ -n $mirror ]] || { echo "apt knows no Debian mirror to take Godot from" >&2 && exit 1; }
mkdir -p apt/lists/partial apt/cache/archives/partial apt/none root && : >apt/status
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >apt/sources.list
apt=(apt-get -qq -o Dir::Etc::sourcelist="$PWD/apt/sources.list" -o Dir::Etc::sourceparts="$PWD/apt/none"
  -o Dir::State::lists="$PWD/apt/lists" -o Dir::State::status="$PWD/apt/status" -o Dir::Cache="$PWD/apt/cache")
"${apt[@]}" update
"${apt[@]}" install -y --download-only --no-install-recommends godot
for package in apt/cache/archives/*.deb; do dpkg-deb -x "$package" root; done
rm -r apt
cat >godot <<'END'
#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
libraries=$here/root/usr/lib/x86_64-linux-gnu
HOME=$here exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$libraries/pulseaudio" \
  "$here/root/usr/bin/godot" "$@"
END
chmod +x godot
