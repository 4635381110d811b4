#!/usr/bin/env bash
# Unpacks Debian's Slurm and MUNGE programs into build/slurm, for tests/command/slurm.bats.
# Installing these packages would start their daemons, and enable them at boot.
set -euo pipefail
destination=$(cd "$(dirname "$0")/../.." && pwd)/build/slurm
# The programs must match the installed plugins.
version=$(dpkg-query -W -f '${Version}' slurm-wlm-basic-plugins)
[[ $(cat "$destination/version" 2>/dev/null) != "$version" ]] || exit 0
rm -rf "$destination"
mkdir -p "$destination"
cd "$destination"
apt-get download -qq -o APT::Sandbox::User="$(id -un)" munge {slurm-client,slurmctld,slurmd}="$version"
for package in *.deb; do
    dpkg-deb --extract "$package" .
    rm "$package"
done
# The packages' installation scripts would create these links.
for program in usr/*bin/*-wlm; do
    ln -sf "${program##*/}" "${program%-wlm}"
done
echo "$version" >version
